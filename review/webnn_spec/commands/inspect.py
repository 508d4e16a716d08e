"""`webnn-spec inspect`"""

import argparse
import io
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from webnn_spec.commands.options import (
    add_format,
    add_kernels,
    add_spec,
    kernels_from,
    note_emulated,
    spec_from,
)

if TYPE_CHECKING:
    from webnn_spec.inspection.operators import Operator


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("case", metavar="CASE", type=Path, help="a case file, such as a saved graph")
    parser.add_argument("--name", metavar="TEXT", default="", help="only the cases whose name contains TEXT")
    parser.add_argument("--read", metavar="LABEL", help="show the result of the operator with this label")
    parser.add_argument("--out", metavar="FILE.npy", type=Path, help="write what --read finds, for NumPy")
    add_spec(parser, "--spec")
    add_kernels(parser)
    add_format(parser, "dot")


def run(options: argparse.Namespace) -> int:
    """1 if an operator makes a NaN or an infinity from finite values."""
    import numpy as np

    from webnn_generator.problems import UnusableInput
    from webnn_runtime.data_types import name_of, plain
    from webnn_spec.engine.case_files import read_cases
    from webnn_spec.engine.case_values import encode_data
    from webnn_spec.engine.reference import compile_spec
    from webnn_spec.engine.runner import Runner
    from webnn_spec.inspection.drawing import as_dot
    from webnn_spec.inspection.operators import first_non_finite, operators_of, values_labelled, was_fed
    from webnn_spec.rendering.terminal import printable
    from webnn_spec.writing import write_file

    if options.read is None and options.out:
        raise UnusableInput("--out needs --read")
    cases = [c for _, c in read_cases(options.case) if "skip" not in c and options.name in str(c["name"])]
    if not (cases := [case for case in cases if options.read is None or was_fed(case)]):
        raise UnusableInput(
            f"{options.case}: there is no such case{' with data for every input' * bool(options.read)}"
        )
    spec = spec_from(options)
    runner = Runner(compile_spec(spec, kernels=kernels_from(options, spec)).module)
    note_emulated(runner.api, cases)
    graphs = [(case, operators_of(runner, case, with_values=was_fed(case))) for case in cases]
    if options.read is not None:
        values = values_labelled([each for _, operators in graphs for each in operators], options.read)
        tensor = {"dataType": name_of(values.dtype), "shape": list(values.shape)}
        if options.out:
            np.save(saved := io.BytesIO(), plain(values))
            write_file(options.out, saved.getvalue())
        if options.format == "json":
            print(json.dumps(tensor | {"data": encode_data(values)}))
        else:
            print(f"{tensor['dataType']} {tensor['shape']}\n{plain(values)}")
        return 0
    reports = []
    for case, operators in graphs:
        first = first_non_finite(operators) if was_fed(case) else None
        listed = list(map(_described, operators))
        reports.append({"name": case["name"], "operators": listed, "non_finite": first and first.as_json()})
        if options.format == "dot":
            print(as_dot(case, operators, [first] if first else []), end="")
        elif options.format == "text":
            verdict = "no operator makes a NaN or an infinity" if was_fed(case) else "it has no values"
            if first:
                verdict = f"{_title(first.as_json())} is the first to make a NaN or an infinity"
            print("\n".join(map(printable, [*map(_line, listed), f"{case['name']}: {verdict}"])))
    if options.format == "json":
        print(json.dumps({"graphs": reports}, indent=2))
    return 1 if any(report["non_finite"] for report in reports) else 0


def _described(operator: "Operator") -> dict[str, Any]:
    from webnn_runtime.data_types import plain
    from webnn_spec.engine.case_values import encode_number

    outputs = {name: dict(tensor) for name, tensor in operator.outputs.items()}
    for tensor in outputs.values():
        if (data := tensor.pop("data", None)) is not None and data.size:
            tensor["range"] = [encode_number(end.item()) for end in (plain(data).min(), plain(data).max())]
    return operator.as_json() | {"outputs": outputs}


def _title(operator: dict[str, Any]) -> str:
    return f"call {operator['call']}, {operator['method']}" + f" [{operator['label']}]" * bool(
        operator["label"]
    )


def _line(operator: dict[str, Any]) -> str:
    def shown(tensor: dict[str, Any]) -> str:
        ends = (
            next(iter(n.values())) if isinstance(n, dict) else f"{n:.6g}" for n in tensor.get("range", ())
        )
        return f"{tensor['dataType']} {tensor.get('sizes', tensor['shape'])} {' to '.join(ends)}".strip()

    return f"{_title(operator)}: " + "; ".join(
        f"{name} {shown(t)}" for name, t in operator["outputs"].items()
    )
