import { stepTo } from "../actions.js";
import * as state from "../state.js";
import { traceCall } from "../work.js";
import { spoken } from "./Pane.jsx";

export function Trace() {
  const { calls } = state.run.value;
  const { call, steps } = state.trace.value;
  const { value: at } = state.position;
  const step = steps[at];
  if (!calls.length) return <p class="empty">No step was taken.</p>;
  const { isCutShort } = calls.find(({ number }) => number === call) ?? {};
  const total = calls.at(-1).number;
  const back = steps.findLastIndex((other, n) => n < at && other.depth <= step.depth);
  const over = steps.findIndex((other, n) => n > at && other.depth <= step.depth);
  const Move = ({ to, title, children }) => (
    <button title={title} aria-disabled={!steps[to]} onClick={() => steps[to] && stepTo(to)}>
      {children}
    </button>
  );
  return (
    <div class="trace">
      <div class="controls">
        <select
          aria-label="Call to trace"
          value={call}
          onChange={({ target }) => traceCall(Number(target.value))}
        >
          {!call && <option value={call}>Pick a call</option>}
          {calls.length < total && <option disabled>{`${calls.length} of ${total} calls are kept`}</option>}
          {calls.map(({ number, name, line }) => (
            <option value={number}>{spoken(name) + (line ? `, line ${line}` : "")}</option>
          ))}
        </select>
        {Move({ to: back, title: "The step before, over any helper", children: "Back" })}
        {Move({ to: over, title: "The next step, over any helper", children: "Next" })}
        {Move({ to: at + 1, title: "The next step, also in a helper", children: "Into" })}
        <input
          type="range"
          aria-label="Position in the trace"
          max={steps.length - 1}
          value={at}
          onInput={({ target }) => stepTo(Number(target.value))}
        />
        <span class="hint">{`${Math.min(at + 1, steps.length)}/${steps.length}${isCutShort ? "+" : ""}`}</span>
      </div>
      {step ? (
        <Step step={step} variables={variablesAt(steps, at)} />
      ) : (
        <p class="empty">{call ? "This call takes no step." : "The error did not come from a step of the spec."}</p>
      )}
    </div>
  );
}

function Step({ step, variables }) {
  return (
    <>
      <div class={`step ${step.error ? "has-failed" : ""}`} aria-live="polite">
        <p>
          <b>{`${spoken(step.algorithm)} ${step.step}`}</b> {step.text}
        </p>
        <p class="tests">
          {step.tests.slice(0, 12).map(({ text, holds }) => (
            <code>{`${text} is ${holds}`}</code>
          ))}
          {step.taken !== null && (
            <span>{step.taken ? "The condition holds." : "The condition does not hold."}</span>
          )}
          {step.error && <span>{`It ${step.error.replace(/^stuck/, "is stuck")}`}</span>}
          {step.result !== null && <code>{`returns ${step.result}`}</code>}
        </p>
      </div>
      <dl class="variables">
        {Object.entries(variables).map(([name, value]) => (
          <div class={Object.hasOwn(step.variables, name) ? "is-new" : ""}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

/** The variables of one run of an algorithm after a step, the latest first. */
function variablesAt(steps, at) {
  const { depth } = steps[at];
  const start = steps.findLastIndex((step, n) => n <= at && step.depth === depth && step.arguments);
  const own = steps.slice(start, at + 1).filter((step) => step.depth === depth);
  const settings = [steps[start].arguments, ...own.map((step) => step.variables)];
  const newestFirst = Object.assign({}, ...settings.toReversed());
  return Object.assign(newestFirst, ...settings);
}
