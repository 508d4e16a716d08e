"""Shows how far a long run has come, if standard error is a terminal."""

from typing import Never, Self

from tqdm import tqdm

from webnn_spec.check.request import Observer


class ProgressBar(Observer):
    def __init__(self) -> None:
        self._bar: tqdm[Never] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def progress(self, done: int, total: int, subject: str) -> None:
        if self._bar is None:
            self._bar = tqdm(desc="running scripts", total=total, unit="", leave=False, disable=None, delay=1)
        self._bar.update(done - self._bar.n)
