"""Runs a command in the project's locked environment, which it sets up first. It needs only pip."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS = ROOT / ".tools"


def main() -> int:
    if not (TOOLS / "uv").is_dir():
        install = ["install", "--quiet", "--disable-pip-version-check", "--target", str(TOOLS), "uv>=0.8"]
        if status := subprocess.call([sys.executable, "-P", "-m", "pip", *install]):
            return status
    uv = TOOLS / "bin" / ("uv.exe" if os.name == "nt" else "uv")
    # uv installs no bytecode. Unless Python may write it, every process compiles all that it imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # The product alone is much less to install, and has wheels on more platforms.
    parts = ["--no-dev", "--all-extras"] if sys.argv[1:2] == ["webnn-spec"] else []
    return subprocess.call([uv, "run", "--quiet", "--frozen", *parts, "--project", ROOT, *sys.argv[1:]])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
