"""The arguments that several commands share."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from webnn_spec.rendering.terminal import note

if TYPE_CHECKING:
    from collections.abc import Iterable

    from webnn_generator.specs import Spec
    from webnn_runtime.api import Api
    from webnn_spec.engine.cases import Case
    from webnn_spec.engine.runner import ScriptRunner

SPEC_HELP = "a .bs file, a folder with index.bs, a URL, REV:PATH, or proposal:NAME (default: the pin)"


def add_spec(parser: argparse.ArgumentParser, name: str = "spec") -> None:
    """`name` is "spec" for a positional argument, or "--spec"."""
    parser.add_argument(name, metavar="SPEC", nargs=None if name.startswith("-") else "?", help=SPEC_HELP)
    add_no_errata(parser)


def add_no_errata(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-errata", dest="errata", action="store_false", help="take the text as written")
    parser.add_argument("--verbose", action="store_true", help="also say why each erratum is left out")


def add_kernels(parser: argparse.ArgumentParser, *, has_base: bool = False) -> None:
    parser.add_argument("--kernels", metavar="FILE.py", help="a file with kernels for a proposal's operators")
    parser.add_argument(
        "--trust",
        choices=["none", "spec", *["base"] * has_base],
        default="none",
        help="whose webnn-spec.toml may name kernels, which are run as Python (default: none)",
    )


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


def add_strict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="also fail if something could not be examined")


def add_summary(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--summary", metavar="FILE", help="also append the Markdown report to FILE")


def append_summary(options: argparse.Namespace, markdown: str) -> None:
    """With no text, it only refuses a bad path. Call it so before the work, once the inputs are read."""
    from webnn_spec.writing import append_text, require_writable

    if options.summary and markdown:
        append_text(Path(options.summary), f"{markdown}\n\n")
    elif options.summary:
        require_writable(Path(options.summary))


def spec_from(options: argparse.Namespace) -> "Spec":
    """Opens the spec, and if asked reports the errata that do not match it. On the pin, one is an error."""
    from webnn_generator.problems import UnusableInput
    from webnn_generator.specs import open_spec, pinned_model
    from webnn_spec.analysis.errata import settled

    spec = settled(open_spec(options.spec, errata=options.errata))
    for identifier, reason in spec.corrected.stale.items():
        if spec.written == pinned_model():
            raise UnusableInput(f"the erratum {identifier} does not match the pin: {reason}")
        if getattr(options, "verbose", True):
            note(f"the erratum {identifier} is left out: {reason}")
    return spec


def base_from(name: str | None, other: str | None, *, errata: bool) -> "Spec":
    """Opens the spec that another is set against. Meanwhile a second core parses the other into the cache."""
    from webnn_generator.cache import is_turned_off
    from webnn_generator.sources import local_path
    from webnn_generator.specs import open_spec
    from webnn_spec.search.parallel import under_way

    path = local_path(other) if other and not is_turned_off() and (os.cpu_count() or 1) > 1 else None
    files = [str(path)] if path and os.path.isfile(path) else []  # a pipe can be read only once
    with under_way(tuple, _parse_into_cache, files, len(files)) as parsing:
        base = open_spec(name, errata=errata)
        base.core  # noqa: B018  (the other shares most of it)
        list(parsing)
    return base


def _parse_into_cache(_state: object, path: str) -> None:
    from webnn_generator.specs import open_spec

    open_spec(path, errata=False)


def kernels_from(options: argparse.Namespace, spec: "Spec", base: "Spec | None" = None) -> str | None:
    """The file of kernels. One that the settings name is code from a repository, and needs `--trust`."""
    from webnn_spec.settings import settings_of

    if options.kernels:
        return str(options.kernels)
    trusted = {"spec": spec, "base": base}.get(options.trust)
    settings, own = settings_of(trusted.source if trusted else None), settings_of(spec.source)
    if own.file and own.kernels and not settings.kernels:
        note(f"the kernels that {own.file.name} names run only with --trust spec")
    path = settings.kernels_file()
    return str(path) if path else None


def note_emulated(api: "Api", cases: "Iterable[Case]") -> list[str]:
    """Tells which operators of these cases get their values from an emulation."""
    from webnn_spec.engine.programs import methods_in

    called = methods_in(cases) if api.emulated else None
    emulated = [name for name in api.emulated if called is None or name in called]
    for name in emulated:
        note(f"{name} has no kernel, so its values come from its emulation")
    return emulated


def scripts_for(spec: "Spec", kernels: str | None, cases: "list[Case]") -> "ScriptRunner | None":
    """What runs the JavaScript in some cases. Most have none, and need not load it."""
    if not (scripted := [case for case in cases if any("script" in call for call in case["calls"])]):
        return None
    from webnn_spec.check.scripts.witnesses import script_runner

    return script_runner(spec, kernels, scripted)
