"""The two ways to have the page open: in a browser that we start, or in one that the user has."""

import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from webnn_generator.problems import UnusableInput

FLAG = "--enable-features=WebMachineLearningNeuralNetwork"
_CHANNELS = ("chrome", "msedge", "chrome-beta", "msedge-beta", "chrome-dev", "msedge-dev", "chrome-canary")


def with_webnn(flags: Sequence[str]) -> list[str]:
    """Chromium heeds only the last --enable-features, so those of the user are joined with ours."""
    prefix = FLAG[: FLAG.index("=") + 1]
    features = [flag.removeprefix(prefix) for flag in flags if flag.startswith(prefix)]
    return [",".join([FLAG, *features]), *(flag for flag in flags if not flag.startswith(prefix))]


class UsersTab:
    """`patience` is how many seconds the page may take to appear."""

    patience = float("inf")
    restarts_by_itself = False
    advice = "in Chrome or Edge, switch it on at about://flags/#web-machine-learning-neural-network"

    def open(self, address: str) -> None:
        print(f"Open {address} in the browser to test", file=sys.stderr, flush=True)

    def has_died(self) -> bool:
        return False

    def close(self) -> None:
        pass


class DrivenTab(UsersTab):
    """Each `open` starts the browser anew, since one whose back end has crashed may go on without it.

    It has a fresh profile that is not incognito, where Chromium refuses large constants and avoids Core ML.
    """

    patience = 120.0
    restarts_by_itself = True
    advice = f"it was started with {FLAG}; name a current Chrome or Edge with --browser"

    def __init__(self, path: str | None, flags: Sequence[str] = ()) -> None:
        try:
            from playwright.sync_api import Error, sync_playwright
        except ImportError:
            raise UnusableInput(
                'starting a browser needs Playwright: run pip install ".[compare]" in a clone of webnn-spec, '
                "or use --serve"
            ) from None
        if path and not shutil.which(path):
            raise UnusableInput(f"--browser {path}: there is no such program")
        self._choices: list[dict[str, Any]] = (
            [{"executable_path": shutil.which(path)}] if path else [{"channel": name} for name in _CHANNELS]
        )
        self._path, self._error, self._flags = path, Error, with_webnn(flags)
        self._playwright = sync_playwright().start()
        self._browser: Any = None
        self._has_crashed = False

    def open(self, address: str) -> None:
        self._close_browser()
        self._browser = self._launch()
        self._page = self._browser.pages[0]
        self._has_crashed = False
        self._page.on("crash", lambda _: setattr(self, "_has_crashed", True))
        self._page.goto(address, wait_until="commit")

    def has_died(self) -> bool:
        try:
            self._page.wait_for_timeout(1)  # Playwright hears of events only during a call.
        except self._error:
            return True
        return self._has_crashed or not self._page.url.startswith("http")

    def close(self) -> None:
        self._close_browser()
        self._playwright.stop()

    def _close_browser(self) -> None:
        if self._browser:
            with suppress(self._error):
                self._browser.close()

    def _launch(self) -> Any:
        for choice in self._choices:
            try:
                # Without a folder, Playwright makes one for the profile, and removes it afterwards.
                browser = self._playwright.chromium.launch_persistent_context("", args=self._flags, **choice)
            except self._error as error:
                if self._path:
                    reason = error.message.splitlines()[0]
                    raise UnusableInput(f"{self._path} does not start as a Chromium: {reason}") from None
            else:
                self._choices = [choice]
                return browser
        raise UnusableInput("found neither Chrome nor Edge: name one with --browser PATH, or use --serve")
