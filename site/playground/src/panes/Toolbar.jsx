import { useSignal, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { currentLink, fetchSource, newOperator, openSource, pick, tell } from "../actions.js";
import * as state from "../state.js";
import { stop } from "../work.js";

const GROUPS = { operator: "Operators", helper: "Helper algorithms", member: "Other methods and attributes" };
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

function switchScheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

function Picker() {
  const { value: edits } = state.edits;
  const sorted = state.entries.value.toSorted((a, b) => a.name.localeCompare(b.name, "en"));
  return (
    <select
      class="picker"
      aria-label="Algorithm"
      value={state.shown.value}
      onChange={({ target }) => pick(target.value)}
    >
      {Object.entries(GROUPS).map(([group, label]) => (
        <optgroup label={label}>
          {sorted
            .filter(({ kind }) => kind === group)
            .map(({ name, section }) => (
              <option key={name} value={name}>
                {Object.hasOwn(edits, section) ? `${name} (edited)` : name}
              </option>
            ))}
        </optgroup>
      ))}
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
          {stories.map(({ id, title, summary }) => (
            <button popovertarget="stories" onClick={() => tell(id, 0)}>
              <b>{title}</b> <span class="hint">{summary}</span>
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
      openSource(await read());
      problem.value = "";
      popover.current.hidePopover();
    } catch (error) {
      problem.value = `That cannot be opened: ${error.message}`;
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
      {isSlow.value && (
        <button class="danger" onClick={stop}>
          Stop
        </button>
      )}
    </div>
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
