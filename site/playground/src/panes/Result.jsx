import { requestRun, reveal, stepTo } from "../actions.js";
import * as state from "../state.js";
import { TabbedPane, spoken } from "./Pane.jsx";
import { Tensor } from "./Tensor.jsx";
import { Trace } from "./Trace.jsx";

export function ResultPane() {
  const whenRun = (content) => (state.run.value ? content : <NoRun />);
  const tabs = [
    { name: "Result", content: whenRun(<Result />) },
    { name: "Trace", content: whenRun(<Trace />) },
  ];
  const onChoose = (name) => {
    if (name === "Trace" && state.trace.value) stepTo(state.position.value);
    else if (state.entry.value && state.entry.value.section !== state.section.value)
      reveal(state.entry.value, "start");
  };
  return <TabbedPane id="result" tabs={tabs} chosen={state.resultTab} onChoose={onChoose} />;
}

function NoRun() {
  const { value: broken } = state.broken;
  if (broken) {
    return (
      <Failure title="The spec cannot be read" message={broken.message}>
        {broken.section && <button onClick={() => reveal(broken)}>Show the line</button>}
      </Failure>
    );
  }
  if (state.isHeld.value) {
    return (
      <div class="empty">
        <p>The call came with the link. It runs when you ask, with no access to this page or the network.</p>
        <button class="primary" onClick={requestRun}>
          Run the call
        </button>
      </div>
    );
  }
  const ready =
    state.code.value === null ? "No call was found that the steps accept. Write one." : "Press Run.";
  return (
    <p class="empty">
      {{ stopped: "Stopped. Edit something, or press Run.", ready }[state.activity.value] ?? "…"}
    </p>
  );
}

function Result() {
  const { error, log, reads, inputs, outputs, note, failure, operator } = state.run.value;
  const { value: failed } = state.failedStep;
  const showsOperands = !reads.length && !(error && outputs.length);
  const isEmpty = !error && !log.length && !reads.length && !outputs.length;
  return (
    <div class="result" data-operator={operator}>
      {error && (
        <Failure title={error.name} message={error.message}>
          {failed && (
            <button
              onClick={() => reveal(failed)}
            >{`Show step ${failed.step} of ${spoken(failed.algorithm)}`}</button>
          )}
        </Failure>
      )}
      <div class="tensors">
        {(showsOperands ? outputs : reads).map((tensor) => (
          <Tensor {...tensor} isOutput />
        ))}
      </div>
      {!error && failure && <Failure title="The values cannot be computed" message={failure} />}
      {!error && note && <p class="hint">{note}</p>}
      <div class="tensors">{showsOperands && inputs.map((tensor) => <Tensor {...tensor} />)}</div>
      {log.length > 0 && <pre class="log">{log.join("\n")}</pre>}
      {isEmpty && <p class="empty">The code calls no operator, reads no tensor and logs nothing.</p>}
    </div>
  );
}

function Failure({ title, message, children }) {
  return (
    <div class="failure" role="alert">
      <strong>{title}</strong>
      <p>{message.replace(/ \(https:\/\/www\.w3\.org\/\S*\)$/, "")}</p>
      {children}
    </div>
  );
}
