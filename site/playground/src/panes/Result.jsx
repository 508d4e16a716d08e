import { goTo, requestRun, reveal, stepTo } from "../actions.js";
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
  const isStale = state.isBehind.value && Boolean(state.run.value);
  const tools = isStale && <span class="hint waiting">out of date, running</span>;
  return <TabbedPane id="result" {...{ tabs, tools, onChoose }} chosen={state.resultTab} isBusy={isStale} />;
}

function NoRun() {
  const { value: broken } = state.broken;
  if (broken) {
    return (
      <Failure title="The spec cannot be read" message={broken.message}>
        {broken.section && <button onClick={() => goTo(broken, { keepsCall: true })}>Show the line</button>}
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
  const noCall =
    state.exemplified.value
      ? "No call was found that the steps accept. Write one."
      : "An operator gets a call here once it has a method in the IDL, and steps.";
  const ready = state.code.value === null ? noCall : "Press Run.";
  return (
    <p class="empty">
      {{ stopped: "Stopped. Edit something, or press Run.", failed: "The run has failed.", ready }[state.activity.value] ?? "…"}
    </p>
  );
}

const called = (name, line) => `${name}()${line ? ` on line ${line}` : ""}`;
const withoutLink = (message) => message.replace(/ \(https:\/\/www\.w3\.org\/\S*\)$/, "");

function Result() {
  const { error, log, value, reads, inputs, outputs, notes, failure, caught, operator, operatorLine } = state.run.value;
  const { value: failed } = state.failedStep;
  const showsOperands = !reads.length && !(error && outputs.length);
  const hasLog = log.lines.length > 0 || value !== null;
  return (
    <div class="result" data-operator={operator}>
      {error && (
        <Failure
          title={error.line ? `${error.name} on line ${error.line}` : error.name}
          message={error.message}
        >
          {failed && (
            <button onClick={() => goTo(failed, { keepsCall: true })}>
              {`Show step ${failed.step} of ${spoken(failed.algorithm)}`}
            </button>
          )}
        </Failure>
      )}
      {caught && (
        <p class="hint caught">{`${called(caught.name, caught.line)} failed, and the code caught that: ${withoutLink(caught.message)}`}</p>
      )}
      {showsOperands && inputs.length + outputs.length > 0 && <p class="hint called">{called(operator, operatorLine)}</p>}
      <div class="tensors">
        {(showsOperands ? outputs : reads).map((tensor) => (
          <Tensor {...tensor} isOutput />
        ))}
      </div>
      {!error && failure && <Failure title="The values cannot be computed" message={failure} />}
      {!error && notes.map((note) => <p class="hint">{note}</p>)}
      <div class="tensors">{showsOperands && inputs.map((tensor) => <Tensor {...tensor} />)}</div>
      {hasLog && <Log {...log} value={value} />}
      {!error && !caught && !operator && !hasLog && !reads.length && (
        <p class="empty">The code calls no operator, reads no tensor and logs nothing.</p>
      )}
    </div>
  );
}

function Log({ lines, omitted, value }) {
  return (
    <div class="log">
      {lines.map(({ level, text }) => (
        <pre class={level}>{text}</pre>
      ))}
      {omitted > 0 && <p class="hint">{`${omitted.toLocaleString("en")} more lines are not shown.`}</p>}
      {value !== null && (
        <pre class="value" title="The value of the last expression">
          {value}
        </pre>
      )}
    </div>
  );
}

function Failure({ title, message, children }) {
  return (
    <div class="failure" role="alert">
      <strong>{title}</strong>
      <p>{withoutLink(message)}</p>
      {children}
    </div>
  );
}
