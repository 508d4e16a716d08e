// What check and diff say of the edited spec, what an opened file has changed, and the errata.
import { changedOperators, goTo, loadWitness, pick, switchErrata } from "../actions.js";
import * as state from "../state.js";
import { startReview, stopComparing } from "../work.js";
import { TabbedPane, spoken } from "./Pane.jsx";

const MOST_LINKED = 12;
const ERRATA_GROUPS = {
  lapsed: "Do not apply to this text",
  here: "In this section",
  other: "In other sections",
};

const badge = (count, word = "") => count > 0 && <span class="badge">{`${count} ${word}`.trim()}</span>;
const lapsed = () => state.reading.value?.lapsed ?? [];

export function ReviewPane() {
  const { check, diff, isBusy, progress } = state.review.value;
  const { changed, gone } = state.revision.value;
  const fresh = check?.findings.filter(({ isKnown }) => !isKnown) ?? [];
  const changedCount = changed.length + gone.length;
  const offCount = state.off.value.length + lapsed().filter(({ isFixed }) => !isFixed).length;
  const tabs = [
    { name: "Review", badge: badge(fresh.length + (diff?.changes.length ?? 0)), content: <Review /> },
    changedCount > 0 && { name: "Changed", badge: badge(changedCount), content: <Changed /> },
    { name: "Errata", badge: badge(offCount, "off"), content: <Errata /> },
  ].filter(Boolean);
  const isLong = progress?.total > 1;
  const tools = isBusy && !state.broken.value && (
    <>
      <span class="hint waiting">{isLong ? `${progress.done} of ${progress.total}` : "updating"}</span>
      {isLong && <button onClick={stopComparing}>Stop comparing</button>}
    </>
  );
  return <TabbedPane id="review" tabs={tabs} chosen={state.reviewTab} tools={tools} />;
}

function Review() {
  const { check, diff, operator, isBusy, isStopped, failure } = state.review.value;
  if (state.broken.value) return <p class="empty">There is nothing to review until the spec can be read.</p>;
  const again = (
    <button class="link" onClick={startReview}>
      Start again
    </button>
  );
  if (failure) return <p class="empty">{[failure, " ", again]}</p>;
  const waiting = (text) => <p class="hint waiting">{text}</p>;
  const isStale = state.review.value.draft !== state.draft.value;
  const lost = lapsed().filter(({ isFixed }) => !isFixed);
  const noCheck = isBusy && operator !== null ? (
    waiting("Checking")
  ) : (
    <p class="hint">Pick an operator or a method to check it.</p>
  );
  return (
    <div class={`review ${isStale ? "is-stale" : ""}`} aria-busy={Boolean(isBusy)}>
      {diff?.edits.length > 0 && !diff.isBrief && <Statuses {...diff} />}
      {lost.length > 0 && <Lost errata={lost} />}
      <h3>Defects{operator && ` in ${spoken(operator)}`}</h3>
      {check ? <Findings {...check} isWhole={!lost.length} /> : noCheck}
      <Unchecked operator={operator} reached={diff?.reached ?? []} />
      <h3>Changes from the pinned spec</h3>
      {isStopped && <p class="partial">Stopped before all was compared. {again}</p>}
      {diff ? <Changes {...diff} isWhole={!lost.length} isStopped={isStopped} /> : !isStopped && waiting("Comparing")}
      <p class="hint limits">
        The search alone ran: the solver cannot be loaded in a browser, so nothing here is proved. Emulations,
        examples and descriptions were not examined. <code>webnn-spec review</code> does all that, and takes a new operator's kernel.
      </p>
    </div>
  );
}

function Statuses({ lineCounts, edits }) {
  return (
    <>
      <h3>{lineCounts}</h3>
      {edits.map(({ status, reason, places }) => (
        <p class={`line-status ${status}`}>
          <b>{status.replace("-", " ")}</b> {reason}{" "}
          {places.slice(0, MOST_LINKED).map((place) => (
            <Place place={place}>{`line ${place.line}`}</Place>
          ))}
          {places.length > MOST_LINKED && ` and ${places.length - MOST_LINKED} more`}
        </p>
      ))}
    </>
  );
}

/** A tick for one operator must not read as a tick for a whole file, or for all who share a helper. */
function Unchecked({ operator, reached }) {
  const changed = new Set(changedOperators());
  const others = state.entries.value.filter(
    (entry) =>
      entry.kind === "operator" && entry.name !== operator && (changed.has(entry) || reached.includes(entry.name)),
  );
  return (
    (others.length > 0 || state.revision.value.changed.length > 0) && (
      <p class="hint unchecked">
        Only the picked operator is checked.{others.length > 0 && " The changes also reach "}
        {others.slice(0, MOST_LINKED).map(({ name }, position) => (
          <>
            {position > 0 && ", "}
            <button class="link" onClick={() => pick(name)}>
              {name}
            </button>
          </>
        ))}
        {others.length > MOST_LINKED && ` and ${others.length - MOST_LINKED} more`}
      </p>
    )
  );
}

function Lost({ errata }) {
  const [first, ...others] = errata;
  return (
    <p class="gap">
      Erratum <b>{first.id}</b> {others.length > 0 && `and ${others.length} more `}
      no longer {others.length ? "apply" : "applies"}, so the text runs uncorrected there.{" "}
      <button class="link" onClick={() => (state.reviewTab.value = "Errata")}>
        See why
      </button>
    </p>
  );
}

/** A tick is only for what was examined in full. */
function Conclusion({ isWhole, children }) {
  return <p class={isWhole ? "clean" : "partial"}>{children}</p>;
}

function Findings({ findings, gaps, isWhole }) {
  const isFull = isWhole && !gaps.length;
  const { fresh = [], known = [] } = Object.groupBy(findings, ({ isKnown }) => (isKnown ? "known" : "fresh"));
  const none = known.length ? "No new ones found." : "None found.";
  const listed = (some) => some.map((finding) => <Finding {...finding} />);
  return (
    <>
      {gaps.map((gap) => (
        <p class="gap">Not examined: {gap}</p>
      ))}
      {fresh.length === 0 && (
        <Conclusion isWhole={isFull}>{isFull ? none : "This is not a full check."}</Conclusion>
      )}
      {listed(fresh)}
      {known.length > 0 && (
        <details>
          <summary>{`Known in the pinned spec (${known.length})`}</summary>
          {listed(known)}
        </details>
      )}
    </>
  );
}

function Finding(finding) {
  const { severity, message, expected, actual, algorithm, step, rule, witness } = finding;
  return (
    <article class={`finding ${severity}`}>
      <p>{message}</p>
      <footer>
        <Place place={finding}>{step ? `${spoken(algorithm)}, step ${step}` : "Show the place"}</Place>
        <span class="hint">{`${severity}, ${rule}`}</span>
      </footer>
      <Witness witness={witness} place={finding} />
      <Pairs pairs={{ expected, actual }} />
    </article>
  );
}

function Changes({ verdict, summary, calls, effects, changes, lists, gaps, edits, isWhole, isBrief, isStopped }) {
  const isOpen = edits.some(({ status }) => status === "not-examined" || status === "prose");
  const isFull = isWhole && !gaps.length && !isOpen;
  const partly = calls
    ? `No difference in ${calls.toLocaleString("en")} calls, but not all was compared.`
    : "";
  return (
    <>
      {gaps.map((gap) => (
        <p class="gap">Not compared: {gap}</p>
      ))}
      {isBrief && !isStopped && <p class="hint waiting">So far, from a brief search. Searching on</p>}
      {verdict !== "different" && !effects.length && (
        <Conclusion isWhole={isFull}>{isFull ? summary : partly || "No call was compared."}</Conclusion>
      )}
      {effects.map(([code, words]) => (
        <article class="change">
          <code>{code}</code> {words}
        </article>
      ))}
      {changes.map((change) => (
        <Change {...change} />
      ))}
      {!isBrief &&
        lists.map(([title, items]) => (
          <details open={items.length <= 4}>
            <summary>{`${title} (${items.length})`}</summary>
            {items.map((item) => (
              <p class="outcomes">{item}</p>
            ))}
          </details>
        ))}
    </>
  );
}

function Change({ title, causes, witness, old, new: now, assumptions }) {
  const places = causes.filter(({ section }) => section);
  return (
    <article class="change">
      <p>{title}</p>
      <footer>
        {places.map((place) => (
          <Place place={place}>{place.label}</Place>
        ))}
      </footer>
      <Witness witness={witness} place={places[0]} />
      <Pairs pairs={{ before: old, now, assuming: assumptions.join("; ") }} />
      {causes.map(
        ({ label, was }) => was && <p class="hint">{`Before${label && `, in ${label}`}: ${was}`}</p>,
      )}
    </article>
  );
}

function Pairs({ pairs }) {
  return (
    <dl class="outcomes">
      {Object.entries(pairs).map(([name, text]) => text && [<dt>{name}</dt>, <dd>{text}</dd>])}
    </dl>
  );
}

function Place({ place, children }) {
  return (
    <button class="link" onClick={() => goTo(place)}>
      {children}
    </button>
  );
}

function Witness({ witness, place }) {
  return (
    witness && (
      <button class="witness" title="Load this call" onClick={() => loadWitness(witness, place)}>
        {witness.text}
      </button>
    )
  );
}

function Changed() {
  const { changed, gone } = state.revision.value;
  return (
    <div class="review changed">
      <p class="hint">
        Where this file's steps, IDL and tables differ from the pin's.{" "}
        <button class="link" onClick={() => (state.reviewTab.value = "Review")}>
          See what that does
        </button>
      </p>
      {[...changed, ...gone].map((part) => (
        <p>
          {part.section ? <Place place={part}>{spoken(part.subject)}</Place> : spoken(part.subject)}{" "}
          <span class="hint">{part.detail}</span>
        </p>
      ))}
    </div>
  );
}

function Errata() {
  const { errata } = state.site.value;
  const ids = errata.map(({ id }) => id);
  const here = new Set(state.view.value?.corrections.map(({ erratum }) => erratum));
  const isLapsed = (id) => lapsed().some((erratum) => erratum.id === id);
  const groups = Object.groupBy(errata, ({ id }) =>
    isLapsed(id) ? "lapsed" : here.has(id) ? "here" : "other",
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
      {Object.entries(ERRATA_GROUPS).map(
        ([key, title]) =>
          groups[key] && (
            <>
              <h3>{title}</h3>
              {groups[key].map((erratum) => (
                <Erratum key={erratum.id} {...erratum} />
              ))}
            </>
          ),
      )}
    </div>
  );
}

function Erratum({ id, severity, reason, witness }) {
  const lapse = lapsed().find((erratum) => erratum.id === id);
  const isOn = !lapse && !state.off.value.includes(id);
  return (
    <article class="listed-erratum">
      <label>
        <input
          type="checkbox"
          checked={isOn}
          disabled={Boolean(lapse)}
          onChange={() => switchErrata([id], !isOn)}
        />{" "}
        <b>{id}</b>
      </label>
      {lapse && <p class={lapse.isFixed ? "clean" : "partial"}>Left out: {lapse.reason}.</p>}
      <p>
        <span class="hint">{severity}</span> {reason}{" "}
        {witness && (
          <button class="link" aria-label={`Load the witness of ${id}`} onClick={() => loadWitness(witness)}>
            Load its witness
          </button>
        )}
      </p>
    </article>
  );
}
