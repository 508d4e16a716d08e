import { tell } from "../actions.js";
import * as state from "../state.js";

export function Banners() {
  const { value: notice } = state.notice;
  const { value: story } = state.story;
  return (
    <div class="banners">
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
              <button aria-pressed={n === story.scene} onClick={() => tell(story.id, n)}>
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

function Dismiss({ label, shown }) {
  return (
    <button class="dismiss" aria-label={label} onClick={() => (shown.value = null)}>
      ×
    </button>
  );
}
