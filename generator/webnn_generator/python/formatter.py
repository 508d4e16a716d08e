"""Makes emitted Python look hand-written, with ruff: no unused import, and no long line."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from ruff import find_ruff_bin  # type: ignore[import-untyped]

_SETTINGS = [
    "--isolated",
    "--no-cache",
    "--quiet",
    "--target-version=py311",
    "--line-length=110",
    "--config=lint.isort.known-first-party=['webnn_runtime']",
]


def tidy(files: dict[str, str]) -> dict[str, str]:
    with TemporaryDirectory() as folder:
        paths = {name: Path(folder, "webnn_ref", name) for name in files}
        for name, path in paths.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[name].encode())
        for command in (["check", "--select=I,F401,RUF022", "--fix-only"], ["format"]):
            subprocess.run([find_ruff_bin(), *command, *_SETTINGS, "."], check=True, cwd=folder)
        return {name: path.read_text("utf-8") for name, path in paths.items()}
