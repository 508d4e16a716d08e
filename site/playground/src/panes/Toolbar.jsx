import { useSignal, useSignalEffect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { fetchSource, newOperator, pick, tell } from "../actions.js";
import { switchScheme } from "webnn_spec/compare/page/scheme.js";
import * as state from "../state.js";
import { currentLink } from "../visits.js";
import { stop } from "../work.js";
import { spoken } from "./Pane.jsx";

const GROUPS = {
  section: "Sections",
  operator: "Operators",
  helper: "Helper algorithms",
  member: "Other methods and attributes",
};
const ACTIVITIES = {
  loading: "Loading",
  reading: "Reading the spec",
  running: "Running",
  ready: "Ready",
  stopped: "Stopped",
  failed: "Failed",
};
const SLOW = 1000;

export function Toolbar() {
  const { manual } = state.site.value;
  return (
    <header class="toolbar">
      <h1>
        <img src="icon.svg" alt="" /> WebNN <span>spec playground</span>
      </h1>
      <Picker />
      <Stories />
      <button onClick={newOperator}>New operator</button>
      <Opener />
      <Status />
      <Share />
      <button aria-label="Switch between light and dark" title="Light or dark" onClick={switchScheme}>
        ◐
      </button>
      {manual && <a href={manual}>Manual</a>}
    </header>
  );
}

function Picker() {
  const sorted = state.entries.value.toSorted((a, b) => spoken(a.name).localeCompare(spoken(b.name), "en"));
  // Each arrow key picks. A run of them is one entry of the history, or they would push out all before it.
  const arrowing = useRef({ isByKey: false, hasPicked: false });
  const onChange = ({ target }) => {
    const { isByKey, hasPicked } = arrowing.current;
    pick(target.value, isByKey && hasPicked);
    arrowing.current.hasPicked = isByKey;
  };
  const endArrowing = () => (arrowing.current = { isByKey: false, hasPicked: false });
  const groups = Object.groupBy(sorted, ({ kind }) => kind);
  const remarkOn = ({ section, isDeleted }) => {
    if (isDeleted) return " (deleted)";
    if (Object.hasOwn(state.edits.value, section)) return " (edited)";
    return state.revision.value.changed.some((part) => part.section === section) ? " (changed)" : "";
  };
  return (
    <select
      class="picker"
      aria-label="Algorithm"
      value={state.shown.value}
      onChange={onChange}
      onKeyDown={() => (arrowing.current.isByKey = true)}
      onPointerDown={endArrowing}
      onBlur={endArrowing}
    >
      {Object.entries(GROUPS).map(
        ([kind, label]) =>
          groups[kind] && (
            <optgroup key={kind} label={label}>
              {groups[kind].map((entry) => (
                <option key={entry.name} value={entry.name}>
                  {spoken(entry.name) + remarkOn(entry)}
                </option>
              ))}
            </optgroup>
          ),
      )}
    </select>
  );
}

function Stories() {
  const { stories } = state.site.value;
  return (
    stories.length > 0 && (
      <>
        <button popovertarget="stories">Stories</button>
        <div id="stories" popover="auto">
          <h2>Stories</h2>
          {stories.map((story) => (
            <button popovertarget="stories" popovertargetaction="hide" onClick={() => tell(story, 0)}>
              <b>{story.title}</b> <span class="hint">{story.summary}</span>
            </button>
          ))}
        </div>
      </>
    )
  );
}

function Opener() {
  const popover = useRef();
  const problem = useSignal("");
  const open = async (read) => {
    try {
      state.offered.value = { source: await read() };
      problem.value = "";
      popover.current.hidePopover();
    } catch (error) {
      problem.value = error.message;
    }
  };
  const fromDisk = async ({ target }) => {
    const [file] = target.files;
    if (file) await open(async () => ({ name: file.name, text: await file.text() }));
    target.value = "";
  };
  const fromAddress = (event) => {
    event.preventDefault();
    open(() => fetchSource(event.target.elements.address.value));
  };
  return (
    <>
      <button popovertarget="opener">Open</button>
      <div id="opener" popover="auto" ref={popover}>
        <h2>Open another index.bs, or a proposal</h2>
        <label>
          From disk <input type="file" accept=".bs,.txt" onChange={fromDisk} />
        </label>
        <form onSubmit={fromAddress}>
          <label>
            From an address
            <input name="address" type="url" required placeholder="https://github.com/…/blob/…/index.bs" />
          </label>
          <button>Fetch</button>
        </form>
        {state.source.value && <button onClick={() => open(() => null)}>Back to this site's own spec</button>}
        {problem.value && (
          <p class="remark problem" role="alert">
            {problem}
          </p>
        )}
      </div>
    </>
  );
}

function Status() {
  const isSlow = useSignal(false);
  useSignalEffect(() => {
    isSlow.value = false;
    const timer =
      /running|reading/.test(state.activity.value) && setTimeout(() => (isSlow.value = true), SLOW);
    return () => clearTimeout(timer);
  });
  return (
    <div class="status">
      <span role="status" data-activity={state.activity.value}>
        {ACTIVITIES[state.activity.value]}
      </span>
      {isSlow.value && <Stop />}
    </div>
  );
}

/** It goes when the run ends, and hands the focus back to where it came from. */
function Stop() {
  const focused = useRef();
  const act = () => {
    stop();
    const inEditor = document.querySelector("#call .cm-content");
    if (document.activeElement.matches(".stop")) (focused.current ?? inEditor).focus({ preventScroll: true });
  };
  useEffect(() => {
    const onKey = (event) => event.key === "Escape" && !event.defaultPrevented && act();
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <button
      class="danger stop"
      aria-keyshortcuts="Escape"
      onFocus={({ relatedTarget }) => (focused.current = relatedTarget)}
      onClick={act}
    >
      Stop <kbd>Esc</kbd>
    </button>
  );
}

function Share() {
  const label = useSignal("Copy link");
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(await currentLink());
      label.value = "Copied";
    } catch {
      label.value = "Copy the address bar";
    }
    setTimeout(() => (label.value = "Copy link"), 2000);
  };
  return (
    <button class="primary" aria-live="polite" onClick={copy}>
      {label}
    </button>
  );
}
