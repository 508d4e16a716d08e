import { useLayoutEffect, useRef } from "preact/hooks";
import { tell } from "../actions.js";
import * as state from "../state.js";

export function Banners() {
  const { value: notice } = state.notice;
  const { value: story } = state.story;
  return (
    <div class="banners">
      {state.question.value && <Question {...state.question.value} />}
      {notice && (
        <aside class="notice" role="alert">
          <p>{notice.text}</p>
          {notice.action && (
            <button class="primary" onClick={notice.action.act}>
              {notice.action.label}
            </button>
          )}
          <Dismiss label="Dismiss" shown={state.notice} />
        </aside>
      )}
      {story && (
        <aside class="story" aria-label="Story">
          <div class="scenes">
            {story.scenes.map(({ label }, n) => (
              <button aria-pressed={n === story.scene} onClick={() => tell(story, n)}>
                {label}
              </button>
            ))}
          </div>
          <p>
            <b>{story.title}</b> {story.scenes[story.scene].text}
          </p>
          <Dismiss label="Close the story" shown={state.story} />
        </aside>
      )}
    </div>
  );
}

function Question({ text, act }) {
  const dialog = useRef();
  useLayoutEffect(() => dialog.current.showModal(), []);
  const answer = () => {
    state.question.value = null;
    if (dialog.current.returnValue) act();
  };
  return (
    <dialog ref={dialog} aria-labelledby="question" onClose={answer}>
      <p id="question">{text}</p>
      <p class="hint">The browser's Back button brings it all back.</p>
      <form method="dialog">
        <button>Keep</button>
        <button class="danger" value="discard">
          Discard
        </button>
      </form>
    </dialog>
  );
}

function Dismiss({ label, shown }) {
  return (
    <button class="dismiss" aria-label={label} onClick={() => (shown.value = null)}>
      ×
    </button>
  );
}
