"""`webnn-spec check`"""

import argparse
import os

from webnn_spec.commands.options import (
    add_format,
    add_kernels,
    add_only,
    add_spec,
    add_strict,
    add_summary,
    append_summary,
    base_from,
    kernels_from,
    spec_from,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    add_only(parser, "only this operation")
    parser.add_argument("--base", metavar="SPEC", help="report only what this spec does not have")
    parser.add_argument("--static", action="store_true", help="only the rules that read the text")
    parser.add_argument("--watch", action="store_true", help="check again whenever SPEC is saved")
    add_strict(parser)
    add_kernels(parser, has_base=True)
    add_format(parser, "sarif", "github", "markdown")
    add_summary(parser)


def run(options: argparse.Namespace) -> int:
    from webnn_spec.check.families import FAMILIES
    from webnn_spec.check.formats import render
    from webnn_spec.editing.workspace import Workspace
    from webnn_spec.watcher import watch

    base = base_from(options.base, options.spec, errata=options.errata) if options.base else None
    append_summary(options, "")  # so that a bad path is refused before the work
    families = ["static"] if options.static else FAMILIES
    workspace = Workspace(base, options.only, families, workers=os.cpu_count() or 1)

    def answer() -> int:
        spec = spec_from(options)
        workspace.kernels = kernels_from(options, spec, base)
        report = workspace.check(spec)
        if options.summary:
            append_summary(options, render(report, "markdown"))
        print(render(report, options.format))
        return 0 if report.passes(strict=options.strict) else 1

    return watch(options.spec, answer, also=_watched(options)) if options.watch else answer()


def _watched(options: argparse.Namespace) -> list[str | None]:
    """The kernels and the settings."""
    from webnn_generator.sources import Source, local_path
    from webnn_spec.settings import SETTINGS_FILE, settings_of

    if (path := local_path(options.spec) if options.spec else None) is None:
        return []
    named = settings_of(Source(str(path), "", path=str(path))).kernels
    return [options.kernels, *(str(path.parent / name) for name in (SETTINGS_FILE, named) if name)]
