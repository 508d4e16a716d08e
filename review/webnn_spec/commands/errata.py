"""`webnn-spec errata`"""

import argparse
import json
import sys
import textwrap
from typing import TYPE_CHECKING, Any

from webnn_generator.problems import UnusableInput
from webnn_spec.commands.options import SPEC_HELP, add_format, spec_from

if TYPE_CHECKING:
    from webnn_generator.errata.erratum import Erratum
    from webnn_generator.specs import Spec


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", nargs="?", help=SPEC_HELP)
    parser.add_argument("--only", metavar="ID", action="append", help="only these errata, with commas")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--patch", action="store_true", help="print a patch of SPEC for `git apply`")
    instead.add_argument("--at", metavar="LINE", type=int, help="print how an erratum points at this line")
    add_format(parser)
    parser.set_defaults(errata=True)


def run(options: argparse.Namespace) -> int:
    from webnn_generator.specs import open_spec
    from webnn_spec.patching.patches import errata_patch
    from webnn_spec.patching.pointers import changes_at

    if options.format == "json" and (options.patch or options.at is not None):
        raise UnusableInput("--format json is for the list, not for --patch or --at")
    spec = spec_from(options) if options.patch and not options.only else open_spec(options.spec)
    spec = _narrowed(spec, ",".join(options.only).split(",")) if options.only else spec
    if options.at is not None:
        if not (changes := changes_at(spec.written, options.at, spec.is_proposal)):
            raise UnusableInput(f"line {options.at} holds no step, table cell or IDL member")
        print(*changes, sep="\n\n")
    elif options.patch:
        for identifier, reason in spec.corrected.stale.items() if options.only else ():
            raise UnusableInput(f"the erratum {identifier} does not match this spec: {reason}")
        # Bytes, so that no platform changes the line breaks or the encoding.
        sys.stdout.buffer.write(errata_patch(spec).encode())
    elif options.format == "json":
        print(json.dumps({"errata": _entries(spec)}, indent=2))
    else:
        _print_list(spec)
    return 0


def _narrowed(spec: "Spec", identifiers: list[str]) -> "Spec":
    from difflib import get_close_matches

    known = [erratum.id for erratum in spec.errata]
    for identifier in identifiers:
        if identifier not in known:
            hints = "".join(f"; did you mean {name}?" for name in get_close_matches(identifier, known, 1))
            raise UnusableInput(f"there is no erratum {identifier!r}{hints}")
    return spec.with_errata(erratum for erratum in spec.errata if erratum.id in identifiers)


def _entries(spec: "Spec") -> list[dict[str, Any]]:
    return [_entry(erratum, spec) for erratum in sorted(spec.errata, key=lambda found: found.rating.rank)]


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
        for match in spec.corrected.matches
        if match.erratum is erratum
    ]
    return {
        "id": erratum.id,
        "severity": erratum.rating.severity,
        "theme": erratum.rating.theme,
        "reason": erratum.reason,
        "stale": spec.corrected.stale.get(erratum.id),
        "changes": changes,
        "witness": erratum.witness,
    }


def _print_list(spec: "Spec") -> None:
    from webnn_spec.rendering.terminal import printable

    for entry in _entries(spec):
        print(f"{entry['id']} ({entry['severity']}, {entry['theme']})")
        print(textwrap.fill(entry["reason"], 100, initial_indent="  ", subsequent_indent="  "))
        for change in entry["changes"]:
            step = f", step {change['step']}" if change["step"] else ""
            print(printable(f"  {change['file']}:{change['line']}: {change['verb']} {change['place']}{step}"))
        if entry["stale"]:
            print(printable(f"  stale: {entry['stale']}"))
    print(f"{len(spec.corrected.applied)} errata match, {len(spec.corrected.stale)} are stale")
