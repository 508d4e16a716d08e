import { computed } from "@preact/signals";
import { loadExample, requestRun } from "../actions.js";
import { Editor } from "../editors/Editor.jsx";
import { javascript } from "../editors/languages.js";
import * as state from "../state.js";
import { Pane } from "./Pane.jsx";

const marks = computed(() => {
  const line = state.run.value?.error?.line;
  return line ? [{ line, kind: "line-failed" }] : [];
});

export function CallPane() {
  const tools = (
    <>
      <span class="hint">JavaScript</span>
      <button onClick={loadExample}>Example</button>
      <button class={state.isHeld.value ? "primary" : ""} title="Ctrl+Enter" onClick={requestRun}>
        Run
      </button>
    </>
  );
  return (
    <Pane id="call" title="Call" tools={tools}>
      <Editor
        label="Call in JavaScript"
        language={javascript}
        text={state.code.value ?? ""}
        onChange={(text) => (state.ownCode.value = text)}
        marks={marks.value}
      />
    </Pane>
  );
}
