import { computed } from "@preact/signals";
import { loadCode, loadExample, requestRun } from "../actions.js";
import { Editor } from "../editors/Editor.jsx";
import { javascript } from "../editors/languages.js";
import * as state from "../state.js";
import { Pane } from "./Pane.jsx";

const START = "const builder = new MLGraphBuilder(await navigator.ml.createContext());\n";

const marks = computed(() => {
  const { error, code } = state.run.value ?? {};
  return error?.line && code === state.code.value ? [{ line: error.line, kind: "line-failed" }] : [];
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
        text={state.code.value ?? START}
        onChange={loadCode}
        marks={marks.value}
      />
    </Pane>
  );
}
