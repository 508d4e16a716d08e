"""The arguments that several commands share."""

import argparse
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from webnn_generator.specs import Spec

SPEC_HELP = "a .bs file, a folder with index.bs, a URL, or REV:PATH (default: the pin)"


def add_spec(parser: argparse.ArgumentParser, name: str = "spec") -> None:
    """`name` is "spec" for a positional argument, or "--spec"."""
    parser.add_argument(name, metavar="SPEC", nargs=None if name.startswith("-") else "?", help=SPEC_HELP)
    add_no_errata(parser)


def add_no_errata(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-errata", dest="errata", action="store_false", help="take the text as written")


def add_kernels(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kernels", metavar="FILE.py", help="a file with kernels for a proposal's operators")


def add_only(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument(
        "--only",
        metavar="OP",
        action="extend",
        type=lambda names: [name.strip() for name in names.split(",")],
        default=[],
        help=f"{meaning}; repeat it, or use commas",
    )


def add_format(parser: argparse.ArgumentParser, *more: str) -> None:
    parser.add_argument("--format", choices=["text", "json", *more], default="text", help="default: text")


def spec_from(options: argparse.Namespace) -> "Spec":
    """Opens the spec, and reports the errata that do not match it. On the pin, one is an error."""
    from webnn_generator.errata.targets import ALREADY_CORRECTED
    from webnn_generator.problems import UnusableInput
    from webnn_generator.specs import open_spec, pinned_model

    spec = open_spec(options.spec, errata=options.errata)
    for identifier, reason in spec.corrected.stale.items():
        if spec.written == pinned_model():
            raise UnusableInput(f"the erratum {identifier} does not match the pin: {reason}")
        if reason != ALREADY_CORRECTED:
            print(f"note: the erratum {identifier} is left out: {reason}", file=sys.stderr)
    if count := list(spec.corrected.stale.values()).count(ALREADY_CORRECTED):
        print(f"note: errata that the text already has, which are left out: {count}", file=sys.stderr)
    return spec
