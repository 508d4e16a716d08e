"""JavaScript and Rust give a random core program the meaning that Python gives it."""

import json
from fractions import Fraction
from functools import partial

import pytest

from tests.generator.core.back_ends import Result, compared, plain
from tests.generator.core.programs import SUBJECTS
from tests.generator.targets.drivers import HERE, run, write
from webnn_generator.core.nodes import Effect
from webnn_generator.targets import cut as cutting
from webnn_generator.targets.cut import Cut
from webnn_generator.targets.files import Origin
from webnn_generator.targets.javascript.context import Context
from webnn_generator.targets.rust.steps import written
from webnn_generator.targets.rust.types import Types
from webnn_spec.packages import TARGETS

pytestmark = pytest.mark.slow


def in_javascript(cut, calls, folder):
    names = Context(cut).names.functions
    lines = [[names[name], [i, j, json.dumps(x), *others]] for name, (i, j, x, *others) in calls]
    write(folder, TARGETS["javascript"](cut, Origin()))
    return run("node", HERE / "programs.js", folder, given=json.dumps(lines))


def in_rust(cut, calls, folder):
    types, files = Types(cut), TARGETS["rust"](cut, Origin())
    given, fallible = "(i, j, x, b, s, &convert(p)?, &convert(q)?)", written(types)[1]
    made = {name: types.names.functions[name] + given + "?" * (name in fallible) for name, _ in calls}
    arms = "".join(f'"{name}" => Ok(crate::steps::{call}.to_value()),' for name, call in made.items())
    header = "(name: &str, (i, j, x, b, s): (Number, Number, Number, bool, &Text), p: &Value, q: &Value)"
    program = f"fn program{header} -> Result<Value> {{ match name {{ {arms} _ => panic!() }} }}"
    files["src/programs.rs"] = (HERE / "programs.rs").read_text("utf-8") + program
    files["src/lib.rs"] += "pub mod programs;"
    files["src/main.rs"] = "fn main() { webnn_validation::programs::main() }"
    lines = (
        ";".join(" ".join(map(str, one)) if isinstance(one, list) else str(one) for one in (name, *arguments))
        for name, arguments in calls
    )
    return run("cargo", "run", "--offline", "--quiet", folder=write(folder, files), given="\n".join(lines))


def back_end(target, folder, core, calls):
    """One package has the programs that may copy their lists, and another those that must share them."""
    names = dict.fromkeys(name for name, _ in calls)
    sharing = {name for name in names if Cut(core, (), [name]).shares}
    results = {}
    for shares in (False, True):
        if own := [(at, call) for at, call in enumerate(calls) if (call[0] in sharing) == shares]:
            cut = Cut(core, (), [name for name in names if (name in sharing) == shares])
            assert (cut.shares, cut.gaps) == (shares, [])
            replies = target(cut, [call for _, call in own], folder / str(shares)).splitlines()
            results |= zip((at for at, _ in own), map(result_of, replies), strict=True)
    return [results[at] for at in range(len(calls))]


def result_of(reply):
    def number(found):
        spelled = found.get("number", "")
        return plain(Fraction(spelled)) if "/" in spelled else ("number", spelled) if spelled else found

    ending, *others = json.loads(reply, object_hook=number)
    if ending == "returns":
        return Result(ending, *others)
    return Result(ending) if ending == "stuck" else Result(ending, *map(tuple, others))


@pytest.mark.parametrize(("target", "rounds"), [(in_javascript, 4), (in_rust, 2)])
def test_programs_around_every_primitive_run_alike(target, rounds, tmp_path):
    differences, agreed = compared(partial(back_end, target, tmp_path), 1, rounds=rounds)
    assert differences[:1] == []
    assert {maker for _, maker, *_ in agreed} == {maker for _, maker, *_ in SUBJECTS}


def test_copying_a_list_that_is_shared_is_caught(tmp_path, monkeypatch):
    monkeypatch.setattr(cutting, "is_sharing_seen", lambda *_: False)
    subjects = [subject for subject in SUBJECTS if subject[1] is Effect.APPEND][:1]
    assert compared(partial(back_end, in_rust, tmp_path), 1, subjects, rounds=4)[0]
