// What check and diff say of the edited spec, and the errata.
import { loadWitness, reveal, switchErrata } from "../actions.js";
import * as state from "../state.js";
import { stopReview } from "../work.js";
import { TabbedPane, spoken } from "./Pane.jsx";

export function ReviewPane() {
  const { check, diff, isBusy, progress } = state.review.value;
  const count = (check?.findings.length ?? 0) + (diff?.changes.length ?? 0);
  const offCount = state.off.value.length;
  const tabs = [
    { name: "Review", badge: count > 0 && <span class="badge">{count}</span>, content: <Review /> },
    { name: "Errata", badge: offCount > 0 && <span class="badge">{offCount} off</span>, content: <Errata /> },
  ];
  const isLong = progress?.total > 1;
  const tools = isBusy && !state.broken.value && (
    <>
      <span class="hint waiting">
        {isLong ? `comparing ${progress.done} of ${progress.total}` : "updating"}
      </span>
      {isLong && <button onClick={stopReview}>Stop comparing</button>}
    </>
  );
  return <TabbedPane id="review" tabs={tabs} chosen={state.reviewTab} tools={tools} />;
}

function Review() {
  const { check, diff, operator, isBusy, failure } = state.review.value;
  if (state.broken.value) return <p class="empty">There is nothing to review until the spec can be read.</p>;
  if (failure) return <p class="empty">{failure}</p>;
  const waiting = (text) => <p class="hint waiting">{text}</p>;
  return (
    <div class="review" aria-busy={Boolean(isBusy)}>
      <h3>Defects{operator && ` in ${operator}`}</h3>
      {check ? (
        <Findings {...check} />
      ) : isBusy ? (
        waiting("Checking")
      ) : (
        <p class="hint">Call an operator to check it.</p>
      )}
      <h3>Changes from the pinned spec</h3>
      {diff ? <Changes {...diff} /> : waiting("Comparing")}
    </div>
  );
}

function Findings({ findings, notes }) {
  return (
    <>
      {findings.length === 0 && <p class="clean">None found.</p>}
      {findings.map((finding) => (
        <article class="finding">
          <p>{finding.message}</p>
          <footer>
            <button class="link" onClick={() => reveal(finding)}>
              {finding.step ? `${spoken(finding.algorithm)}, step ${finding.step}` : "Show the place"}
            </button>
            <span class="hint">{finding.isKnown ? `${finding.rule}, known` : finding.rule}</span>
          </footer>
          <Witness witness={finding.witness} />
        </article>
      ))}
      {notes.map((note) => (
        <p class="hint">{note}</p>
      ))}
    </>
  );
}

function Changes({ verdict, calls, changes, declarations, not_compared: skipped }) {
  return (
    <>
      {verdict === "identical" && <p class="clean">None: the steps, IDL and tables are the same.</p>}
      {verdict === "no-difference-found" && (
        <p class="clean">None found{calls > 0 && ` in ${calls.toLocaleString("en")} calls`}.</p>
      )}
      {changes.map((change) => (
        <article class="change">
          <p>{change.summary}</p>
          <Witness witness={change.witness} />
          {outcome(change.old) !== outcome(change.new) && (
            <p class="outcomes">
              <del>{outcome(change.old)}</del> → <ins>{outcome(change.new)}</ins>
            </p>
          )}
        </article>
      ))}
      {declarations.map(({ name, old, new: now }) => (
        <p class="outcomes">
          {name}: <del>{old ?? "absent"}</del> → <ins>{now ?? "absent"}</ins>
        </p>
      ))}
      {[...new Set(skipped.map(({ reason }) => reason))].map((reason) => (
        <p class="hint">Not compared: {reason}</p>
      ))}
    </>
  );
}

function outcome(observed) {
  const { error, stuck, outputs = {} } = observed ?? {};
  const tensors = Object.values(outputs).map(({ dataType, shape }) => `${dataType} [${shape.join(", ")}]`);
  return error ?? (stuck ? "no answer" : tensors.join(", ") || "accepted");
}

function Witness({ witness }) {
  return (
    witness && (
      <button class="witness" title="Load this call" onClick={() => loadWitness(witness)}>
        {witness.text}
      </button>
    )
  );
}

function Errata() {
  const { errata } = state.site.value;
  const ids = errata.map(({ id }) => id);
  const here = new Set(state.view.value?.corrections.map(({ erratum }) => erratum));
  const group = (title, members) =>
    members.length > 0 && (
      <>
        <h3>{title}</h3>
        {members.map((erratum) => (
          <Erratum key={erratum.id} {...erratum} />
        ))}
      </>
    );
  return (
    <div class="review">
      <p class="hint">
        The text as published cannot build a graph, so it runs with these corrections.{" "}
        <button class="link" onClick={() => switchErrata(ids, true)}>
          All on
        </button>{" "}
        <button class="link" onClick={() => switchErrata(ids, false)}>
          All off
        </button>
      </p>
      {group(
        "In this section",
        errata.filter(({ id }) => here.has(id)),
      )}
      {group(
        here.size ? "Elsewhere" : "In other sections",
        errata.filter(({ id }) => !here.has(id)),
      )}
    </div>
  );
}

function Erratum({ id, reason, witness }) {
  const isOn = !state.off.value.includes(id);
  const mismatch = state.reading.value?.stale[id];
  return (
    <article class="listed-erratum">
      <label>
        <input type="checkbox" checked={isOn} onChange={() => switchErrata([id], !isOn)} /> <b>{id}</b>
      </label>
      <p>
        {reason}{" "}
        {witness && (
          <button class="link" aria-label={`Load the witness of ${id}`} onClick={() => loadWitness(witness)}>
            Load its witness
          </button>
        )}
      </p>
      {mismatch && <p class="hint">Left out, as it does not match this text: {mismatch}</p>}
    </article>
  );
}
