"""What programs can depend on, as facts that a later release may add to.

`python -m tests.promises.surface > tests/promises/VERSION/surface.json` records a release.
"""

import argparse
import inspect
import io
import json
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import webnn_ref
import webnn_spec
from webnn_spec.cli import COMMANDS, main

SAMPLES = Path(__file__).with_name("0.1.0")
_RUNS = {
    "generate": ["generate", "{faulty}", "--out", "{folder}/generated"],
    "run": ["run", "{cases}", "--coverage", "--mutants", "--only", "relu"],
    "trace": ["trace", "{witness}"],
    "check": ["check", "{wrong}", "--kernels", "{kernels}"],
    "diff": ["diff", "{proposal}", "{wrong}"],
    "tests": ["tests", "--only", "relu", "--out", "{folder}/suite"],
    "errata": ["errata"],
}


def python_names():
    found = {"webnn_spec.load": _parameters(webnn_spec.load)}
    for module in (webnn_ref, webnn_ref.recipes):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            found[path] = _parameters(value)
            if isinstance(value, type):
                found[path] = [base.__name__ for base in value.__mro__ if base.__module__ == "builtins"]
                members = (member for member in vars(value) if not member.startswith("_"))
                found |= {f"{path}.{member}": _parameters(getattr(value, member)) for member in members}
    return found


def _parameters(value):
    if not inspect.isfunction(value):
        return []
    parameters = inspect.signature(value).parameters.values()
    places = [p.name if p.kind is p.KEYWORD_ONLY else f"{at}:{p.name}" for at, p in enumerate(parameters)]
    is_needed = [p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL) for p in parameters]
    return [*places, f"needs {sum(is_needed)}"]


def flags():
    found = {}
    for name in COMMANDS:
        parser = argparse.ArgumentParser()
        import_module(f"webnn_spec.commands.{name}").add_arguments(parser)
        found[name] = [
            f"{flag}{'' if action.nargs == 0 else '='}{choice}"
            for action in parser._actions
            for flag in action.option_strings or [action.dest]
            for choice in action.choices or [""]
        ]
    return found


def json_keys(name, proposals):
    with TemporaryDirectory() as folder:
        proposal = proposals / "space-to-depth.bs"
        text = proposal.read_text("utf-8")
        texts = {
            "faulty": text.replace("1. Return |output|.", "1. Ponder |output|."),
            "wrong": text.replace("|blockSize| * |blockSize|", "|blockSize|"),
            "witness": json.dumps(json.loads((SAMPLES / "cases.json").read_text("utf-8"))["cases"][0]),
        }
        assert text not in texts.values()
        for key, changed in texts.items():
            Path(folder, key).write_text(changed, "utf-8")
        paths = {key: Path(folder, key) for key in texts} | {"folder": folder, "proposal": proposal}
        paths |= {"cases": SAMPLES / "cases.json", "kernels": proposals / "space_to_depth.py"}
        with redirect_stdout(io.StringIO()) as output:
            assert main([*(word.format(**paths) for word in _RUNS[name]), "--format", "json"]) in (0, 1)
    return sorted(set(_keys(json.loads(output.getvalue()))))


def _keys(value, path=""):
    """Down to two levels, below which keys are the names of operands and variables."""
    if isinstance(value, list):
        yield from (key for item in value for key in _keys(item, f"{path}[]"))
    elif isinstance(value, dict) and path.count(".") < 2:
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from _keys(item, f"{path}.{key}")


if __name__ == "__main__":
    keys = {name: json_keys(name, Path("spec/proposals")) for name in _RUNS}
    parts = [
        f'"{part}": {{\n'
        + ",\n".join(f'"{name}": {json.dumps(facts)}' for name, facts in found.items())
        + "\n}"
        for part, found in {"python": python_names(), "flags": flags(), "json": keys}.items()
    ]
    print("{" + ",\n".join(parts) + "}")
