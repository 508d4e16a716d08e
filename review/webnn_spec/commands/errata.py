"""`webnn-spec errata`"""

import argparse
import json
import sys
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from webnn_generator.problems import UnusableInput
from webnn_spec.commands.options import SPEC_HELP, add_format

if TYPE_CHECKING:
    from webnn_generator.errata.erratum import Erratum
    from webnn_generator.specs import Spec
    from webnn_spec.analysis.errata import Settled


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", nargs="?", help=SPEC_HELP)
    parser.add_argument(
        "--only", metavar="ID", action="append", help="only this erratum; repeat it, or use commas"
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--patch", action="store_true", help="print commits for `git am` or `git apply`")
    instead.add_argument("--at", metavar="LINE", type=int, help="print an erratum's [[change]] for this line")
    add_format(parser, "issue")
    parser.set_defaults(errata=True)


def run(options: argparse.Namespace) -> int:
    from webnn_generator.errata.erratum import FORMER_IDS, editorial_errata, listed_errata
    from webnn_generator.specs import open_spec
    from webnn_spec.analysis.errata import settled
    from webnn_spec.patching.pointers import changes_at

    if options.format != "text" and (options.patch or options.at is not None):
        raise UnusableInput(f"--format {options.format} is for the list, not for --patch or --at")
    if options.format == "issue" and not options.only:
        raise UnusableInput("--format issue needs --only ID")
    whole = spec = settled(open_spec(options.spec))
    editorial = editorial_errata()
    if options.only:
        names = [FORMER_IDS.get(name, name) for name in ",".join(options.only).split(",")]
        _refuse_unknown(names, [erratum.id for erratum in (*listed_errata(), *editorial)])
        spec, editorial = spec.only(names), tuple(erratum for erratum in editorial if erratum.id in names)
    if options.at is not None:
        if not (changes := changes_at(spec.written, options.at, spec.is_proposal)):
            raise UnusableInput(f"line {options.at} holds no step, table cell or IDL member")
        print(*changes, sep="\n\n")
    elif options.patch:
        _print_series(spec, editorial, must_match=bool(options.only))
    elif options.format == "issue":
        _print_issues(whole, [fate.erratum for fate in spec.fates.values()], editorial)
    elif options.format == "json":
        listed = {"errata": _entries(spec), "editorial": list(map(_summary, editorial))}
        print(json.dumps(listed | {"for_the_editors": _questions()}, indent=2))
    else:
        _print_list(spec, editorial, with_questions=not options.only)
    return 0


def _refuse_unknown(names: list[str], known: list[str]) -> None:
    from difflib import get_close_matches

    for unknown in (name for name in names if name not in known):
        hints = "".join(f"; did you mean {name}?" for name in get_close_matches(unknown, known, 1))
        raise UnusableInput(f"there is no erratum {unknown!r}{hints}")


def _print_series(spec: "Spec", editorial: Sequence["Erratum"], *, must_match: bool) -> None:
    from webnn_spec.patching.messages import author
    from webnn_spec.patching.series import Series
    from webnn_spec.rendering.terminal import note

    series = Series(spec, editorial)
    for identifier, reason in series.stale.items():
        if must_match:
            raise UnusableInput(f"the erratum {identifier} does not match this spec: {reason}")
        note(f"the erratum {identifier} is left out: {reason}")
    # Bytes, so that no platform changes the line breaks or the encoding.
    sys.stdout.buffer.write(series.as_mailbox(author()).encode())


def _print_issues(spec: "Spec", errata: Sequence["Erratum"], editorial: Sequence["Erratum"]) -> None:
    """With the other errata applied, since without them most calls stop before they show this defect."""
    from webnn_spec.patching.issues import as_issue
    from webnn_spec.patching.series import Series

    stale = spec.corrected.stale
    if editorial:
        stale = stale | (Series(spec, editorial).stale if spec.source and not spec.is_proposal else {})
        spec = spec.with_errata([*spec.errata, *(e for e in editorial if not e.corrects_words)])
    errata = [*errata, *editorial]
    for erratum in (erratum for erratum in errata if erratum.id in stale):
        raise UnusableInput(f"the erratum {erratum.id} does not match this spec: {stale[erratum.id]}")
    print(*(as_issue(spec, erratum) for erratum in errata), sep="\n\n")


def _questions() -> list[dict[str, Any]]:
    """What is known, and no erratum corrects."""
    from webnn_spec.check.known import listed_findings

    places: dict[str, list[str]] = {}
    for known in (known for known in listed_findings() if known.is_for_editors):
        places.setdefault(known.reason, []).append(known.identity.operation or known.identity.place)
    return [{"reason": reason, "places": own} for reason, own in places.items()]


def _summary(erratum: "Erratum") -> dict[str, Any]:
    rating = {"severity": erratum.rating.severity, "theme": erratum.rating.theme}
    filing = {"upstream": list(erratum.upstream), "to_discuss": erratum.to_discuss or None}
    return {"id": erratum.id, "title": erratum.title, **rating, "reason": erratum.reason, **filing}


def _entries(spec: "Settled") -> list[dict[str, Any]]:
    errata = (fate.erratum for fate in spec.fates.values())
    return [_entry(erratum, spec) for erratum in sorted(errata, key=lambda found: found.rating.rank)]


def _entry(erratum: "Erratum", spec: "Spec") -> dict[str, Any]:
    changes = [
        {
            "verb": match.change.verb,
            "place": match.algorithm or match.change.place,
            "step": getattr(match.target, "number", None),
            "file": spec.file_of(match.target.span),
            "line": match.target.span.line,
            "text": match.change.text.strip(),
        }
        for match in spec.matches_of(erratum.id)
    ]
    return {
        **_summary(erratum),
        "stale": spec.corrected.stale.get(erratum.id),
        "changes": changes,
        "witness": erratum.witness,
    }


def _print_list(spec: "Settled", editorial: Sequence["Erratum"], *, with_questions: bool) -> None:
    from webnn_spec.rendering.terminal import printable

    def print_indented(text: str) -> None:
        print(textwrap.fill(text, 100, initial_indent="  ", subsequent_indent="  "))

    for entry in _entries(spec):
        print(f"{entry['id']} ({entry['severity']}, {entry['theme']})")
        print_indented(entry["reason"])
        if entry["to_discuss"]:
            print_indented(f"Needs discussion: {entry['to_discuss']}")
        for change in entry["changes"]:
            step = f", step {change['step']}" if change["step"] else ""
            print(printable(f"  {change['file']}:{change['line']}: {change['verb']} {change['place']}{step}"))
        if entry["stale"]:
            print(printable(f"  stale: {entry['stale']}"))
    for erratum in editorial:
        print(f"{erratum.id} (only in the patch, {erratum.rating.theme})")
        print_indented(erratum.reason)
    for question in _questions() if with_questions else ():
        print(f"for the editors: {', '.join(question['places'])}")
        print_indented(question["reason"])
    print(f"{len(spec.corrected.applied)} errata match, {len(spec.corrected.stale)} are stale")
