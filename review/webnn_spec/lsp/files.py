"""A file that is open in the editor, and the text that it is checked against."""

import multiprocessing
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from threading import Event
from typing import Any

from webnn_generator.git import git, git_object
from webnn_generator.problems import UnusableInput
from webnn_generator.sources import Source, with_included
from webnn_generator.specs import Spec, open_spec, parse_spec
from webnn_spec.analysis.errata import settled
from webnn_spec.check.checker import check
from webnn_spec.check.report import Report
from webnn_spec.editing.workspace import Workspace
from webnn_spec.engine.reference import compile_spec
from webnn_spec.pool import Channel, Pool

_MAIN_BRANCHES = ("upstream/HEAD", "upstream/main", "origin/HEAD", "origin/main")

KernelsFor = Callable[[Spec, Spec | None], str | None]


class OpenFile:
    """`report` is the latest answer for the last text that could be read, and holds that text's spec."""

    def __init__(self, path: Path, kernels_for: KernelsFor) -> None:
        self.path = path
        self.report: Report | None = None
        self._kernels_for, self._workspace = kernels_for, Workspace()
        self._base_text: str | None = None
        self.find_base()

    def find_base(self) -> None:
        """The file as git has it where this branch left the main one, or else at HEAD. Else it is the pin."""
        text = self._committed_text()
        if self._workspace.base is None or text != self._base_text:
            base = open_spec()
            with suppress(UnusableInput):
                base = parse_spec(self._source(text)) if text else base
            self._base_text, self._workspace = text, Workspace(settled(base))

    def _committed_text(self) -> str | None:
        folder = self.path.parent
        with suppress(UnusableInput):
            main = next((name for name in _MAIN_BRANCHES if git_object(name, folder)), "HEAD")
            commit = git("merge-base", "HEAD", main, folder=folder).decode().strip()
            if blob := git_object(f"{commit}:./{self.path.name}", folder):
                return git("cat-file", "blob", blob.id, folder=folder).decode("utf-8-sig", "replace")
        return None

    def _source(self, text: str) -> Source:
        return with_included(Source(str(self.path), text, self.path.name, path=str(self.path)))

    def read(self, text: str) -> Report:
        """Raises `UnusableInput`."""
        self._spec = parse_spec(self._source(text.removeprefix("\ufeff")))
        self._workspace.kernels = self._kernels_for(self._spec, self._workspace.base)
        self.report = self._workspace.read(self._spec)
        return self.report

    def start_check(self) -> Callable[[Event], Report | None]:
        """Checks the text that was last read in a process of its own, which a new keystroke can end.

        The result waits for the report. It gives None if its event is set first.
        """
        workspace, read = self._workspace, self.report
        assert read
        _warm_up()
        pool = Pool(partial(_checking, workspace, self._spec), [None], 1).__enter__()

        def wait(is_outdated: Event) -> Report | None:
            with pool:
                for (fields,) in pool.reports(may_stop=False, until=is_outdated.is_set):
                    return replace(read, **fields)
            return None

        return wait

    def keep(self, report: Report) -> None:
        self.report = report
        self._workspace.remember(report)


@cache
def _warm_up() -> None:
    """A forked process starts with what this one has imported and compiled, so one search runs here."""
    if multiprocessing.get_start_method() == "fork":
        pin = open_spec()
        compile_spec(pin, instrumented=True)
        check(pin, only=[pin.written.roles.combining])


def _checking(workspace: Workspace, spec: Spec, channel: Channel) -> Callable[[Any], None]:
    """The server has the spec already, and it is slow to send."""

    def run(_job: None) -> None:
        report = replace(workspace, workers=os.cpu_count() or 1).check(spec)
        channel.report({name: value for name, value in vars(report).items() if name != "spec"})

    return run
