"""How many varied wordings are read rightly: `python -m benchmarks.wordings [SET...]`.

Each row of `wordings.tsv` is a step, and its meaning in Python. Both run on the same arguments, and must
end alike. " >> " starts a substep, and " ;; " another step. `need` leaves out the arguments that a step does
not speak of.
"""

import csv
import math
import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

from webnn_generator.core.nodes import Reason, Stuck
from webnn_generator.sources import Source
from webnn_generator.specs import parse_spec
from webnn_generator.syntax.actions import Unparsed
from webnn_runtime.boundary import run_steps
from webnn_runtime.errors import SpecError, ValidationError
from webnn_runtime.infra import Map, OrderedSet, Queue
from webnn_spec.engine.reference import compile_spec

_CALLS = 200
_OBSERVED = ("result", "shape", "axes", "axis", "k", "name", "seen", "bindings")
_DECLARATIONS = """
### wordings ### {#api-wordings}
<script type=idl>
enum MLWordingMode { "fast", "exact" };
dictionary MLWordingOptions {
  MLOperand scale; sequence<long> sizes; boolean flag = false; MLWordingMode mode = "fast"; double ratio = 1;
};
partial interface MLGraphBuilder { METHODS };
</script>
<table id=limits class=data>
  <caption>Tensor limits for LINKS</caption>
  <thead><tr><th>operand<th>[=/allowed data types=]<th>[=/allowed ranks=]</thead>
  <tr><td>{{input}}<td>{{MLOperandDataType/"float32"}}, {{MLOperandDataType/"int8"}}<td>1 to 2
  <tr><td>{{other}}<td>[=/same type as|same as=] {{input}}<td>2
</table>
"""
_METHOD = """any NAME(MLOperand input, MLOperand other, sequence<MLOperand> inputs, sequence<long> shape,
  sequence<long> axes, long axis, long k, DOMString name, MLWordingOptions options);"""
_STEPS = """
<details open algorithm>
  <summary>The <dfn method for=MLGraphBuilder>NAME(|input|, |other|, |inputs|, |shape|, |axes|, |axis|, |k|,
  |name|, |options|)</dfn> method steps are:</summary>
    1. Let |result| be 0, and |bindings| be a new [=ordered map=].
    1. Let |seen| be a new [=/set=] containing the [=list/items=] of |shape|.
    1. If |k| is greater than 0, then set |bindings|[|name|] to |k|.
    1. STEP
    1. Return « OBSERVED ».
</details>
"""


class Wording(NamedTuple):
    set: str
    step: str
    meaning: str


class _Thrown(Exception):
    pass


def listed() -> list[Wording]:
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as rows:
        return [Wording(**row) for row in csv.DictReader(rows, delimiter="\t", quoting=csv.QUOTE_NONE)]


def verdicts(wordings: Sequence[Wording]) -> Iterator[tuple[str, str]]:
    """For each: right, refused, stuck or misread; and why."""
    names = [f"wording{number}" for number in range(len(wordings))]
    text = _DECLARATIONS.replace("METHODS", "\n".join(_METHOD.replace("NAME", name) for name in names))
    text = text.replace("LINKS", ", ".join(f"{{{{MLGraphBuilder/{name}()}}}}" for name in names))
    for name, wording in zip(names, wordings, strict=True):
        step = wording.step.replace("THROW", "[=exception/throw=] a {{TypeError}}")
        step = step.replace(" >> ", "\n        1. ").replace(" ;; ", "\n    1. ")
        observed = ", ".join(f"|{variable}|" for variable in _OBSERVED)
        text += _STEPS.replace("NAME", name).replace("OBSERVED", observed).replace("STEP", step)
    reference = compile_spec(parse_spec(Source("wordings.bs", text)))
    builder = reference.module.MLGraphBuilder(reference.module.ml.create_context())
    chance = random.Random(0)
    calls = [_arguments(builder, chance, number) for number in range(_CALLS)]
    for name, wording in zip(names, wordings, strict=True):
        function = reference.spec.core.functions[f"MLGraphBuilder.{name}"]
        if unread := [one for one in function.all(Stuck) if one.reason is not Reason.ASSERTION]:
            yield (
                "refused",
                unread[0].source.problem if isinstance(unread[0].source, Unparsed) else unread[0].message,
            )
        else:
            yield _verdict(reference.api.methods["MLGraphBuilder", name][0], builder, wording.meaning, calls)


def _arguments(builder: Any, chance: random.Random, number: int) -> dict[str, Any]:
    def numbers(low: int) -> list[int]:
        return [chance.randint(low, 3) for _ in range(chance.randint(0, 4))]

    def operand(name: str) -> Any:
        data_type = chance.choice(["float32", "float32", "float16", "int8", "uint8", "int64"])
        return builder.input(f"{name}{number}", data_type=data_type, shape=numbers(1)[:3])

    options = {"scale": operand("scale"), "sizes": numbers(0), "flag": True, "mode": "exact", "ratio": 0.25}
    return {
        "input": operand("input"),
        "other": operand("other") if number % 8 else builder.constant("float32", 1),
        "inputs": [operand(name) for name in "abc"[: chance.randint(0, 3)]],
        "shape": numbers(0),
        "axes": numbers(chance.choice([-1, 0])) if number % 4 else chance.sample(range(2), 2),
        "axis": chance.randint(-3, 5),
        "k": chance.randint(-1, 4),
        "name": chance.choice(["", "a", "ab", "Bab", "nchw"]),
        "options": {key: value for key, value in options.items() if chance.random() < 0.5},
    }


def _verdict(method: Any, builder: Any, meaning: str, calls: list[dict[str, Any]]) -> tuple[str, str]:
    compared = 0
    for call in calls:
        if (wanted := _meant(meaning, call, builder)) is None:
            continue
        try:
            actual = _plain(run_steps(method.steps, builder, *method.convert(list(call.values()))))
        except ValidationError:
            actual = "throws"
        except SpecError as error:
            return "stuck", error.reason
        if actual != wanted:
            return "misread", f"{actual} and not {wanted}, for {call}"
        compared += 1
    assert compared, f"no call fits {meaning}"
    return "right", ""


def _meant(meaning: str, call: dict[str, Any], builder: Any) -> Any:
    """None where the meaning has no answer."""

    def throw() -> None:
        raise _Thrown

    def need(holds: object) -> None:
        if not holds:
            raise ValueError

    names: dict[str, Any] = {"scale": None, "sizes": None, "flag": False, "mode": "fast", "ratio": 1}
    names |= {
        key: copy(value) if isinstance(value, list) else value
        for key, value in (call | call["options"]).items()
    }
    names |= {
        "result": 0,
        "seen": list(dict.fromkeys(call["shape"])),
        "bindings": {call["name"]: call["k"]} if call["k"] > 0 else {},
    }
    names |= {"throw": throw, "need": need, "rank": lambda operand: len(operand.shape), "prod": math.prod}
    try:
        exec(meaning, names)
    except _Thrown:
        return "throws"
    except (ArithmeticError, LookupError, ValueError):
        return None
    return _plain([names[variable] for variable in _OBSERVED])


def _plain(value: Any) -> Any:
    if isinstance(value, Map | dict):
        return [(key, _plain(item)) for key, item in value.items()]
    return list(map(_plain, value)) if isinstance(value, list | tuple | OrderedSet | Queue) else value


def main(sets: Sequence[str]) -> None:
    wordings = [wording for wording in listed() if not sets or wording.set in sets]
    counts: Counter[tuple[str, str]] = Counter()
    for wording, (verdict, why) in zip(wordings, verdicts(wordings), strict=True):
        counts[wording.set, verdict] += 1
        if verdict != "right":
            print(f"{verdict}: {wording.step}\n    {why}")
    for (name, verdict), count in sorted(counts.items()):
        print(f"{name}: {count} {verdict}")


if __name__ == "__main__":
    main(sys.argv[1:])
