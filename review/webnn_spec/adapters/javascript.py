"""Starts the adapter for generated JavaScript: `python -m webnn_spec.adapters.javascript DIR`."""

import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.exit(subprocess.call(["node", str(Path(__file__).with_suffix(".mjs")), *sys.argv[1:]]))
