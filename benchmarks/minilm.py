"""Times how long Transformers.js takes to embed one sentence with all-MiniLM-L6-v2 on the binding.

A run starts with the model on disk. It reads the model, starts ONNX Runtime, builds the graph and computes.
Run `npm ci` in examples/, and then `python -m benchmarks.minilm`.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).parent.parent / "examples"
MOST_SECONDS = 5
MOST_DIFFERENCE = 1e-5


def embed() -> Any:
    environment = os.environ | {"WEBNN_SPEC_PYTHON": sys.executable}
    return json.loads(subprocess.check_output(["node", "embed.js"], cwd=EXAMPLES, env=environment))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="runs to time, each in a new process")
    runs = max(1, parser.parse_args().runs)
    first = embed()  # It may have to download the model.
    seconds = statistics.median(embed()["seconds"] for _ in range(runs))
    print(
        f"MiniLM: {seconds:.2f} s for one sentence, with the graph build "
        f"(median of {runs}, limit {MOST_SECONDS} s); "
        f"{sum(first['computed'].values())} operators; at most {first['difference']:.1e} from wasm"
    )
    return int(seconds > MOST_SECONDS or first["difference"] > MOST_DIFFERENCE)


if __name__ == "__main__":
    sys.exit(main())
