"""Puts calls to the generated packages, and holds their answers to the reference's."""

import json
import math
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

from webnn_generator.targets.cut import Cut
from webnn_generator.targets.files import Example, Origin
from webnn_generator.targets.rust.api import is_optional
from webnn_generator.targets.rust.idl import Idl, Unfit, is_copy, is_slice, public
from webnn_generator.targets.rust.types import Types
from webnn_runtime.webidl.values import NULL, BigInt
from webnn_spec.engine.case_files import read_cases
from webnn_spec.engine.programs import Program
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.packages import TARGETS, Descriptor, answer, arguments_of
from webnn_spec.search.explorer import Search

HERE = Path(__file__).parent
LONGEST_SECONDS = 600


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def run(*command, folder=None, given=None):
    environment = {**os.environ, "CARGO_INCREMENTAL": "0", "CARGO_PROFILE_DEV_DEBUG": "0"}
    environment.pop("CARGO_TARGET_DIR", None)
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        input=given,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        timeout=LONGEST_SECONDS,
    )
    assert done.returncode == 0, (done.stderr + done.stdout)[:6000]
    return done.stdout


def calls_in(cases, runner):
    """The operator and the arguments of each case that calls one operator."""
    for program in map(Program.of, cases):
        if (arguments := arguments_of(program, runner)) is not None:
            yield program.statements[0].subject, arguments


def cases_in(folder):
    return (case for path in sorted(folder.glob("**/*.json")) for _, case in read_cases(path))


def searched(reference, operator, seed=0):
    """`reference` is instrumented."""
    trials = Search(reference, operator, seed, dynamic=True).explore().trials
    programs = (trial.call.program() for trial in trials if not trial.call.is_odd)
    return calls_in(programs, Runner(reference.module))


def expected(spec, calls, limits=None):
    """The reference's answers."""
    runner = Runner(compile_spec(spec).module, limits)
    return list(filter(None, (answer(runner, name, _as_in_javascript(given)) for name, given in calls)))


def _as_in_javascript(value):
    """There, 1.0 is 1."""
    if isinstance(value, list | dict):
        items = value.items() if isinstance(value, dict) else ()
        return type(value)({k: _as_in_javascript(v) for k, v in items} or map(_as_in_javascript, value))
    is_whole = (
        isinstance(value, float) and value.is_integer() and abs(value) < 2**53 and repr(value) != "-0.0"
    )
    return int(value) if is_whole else value


def tagged(value):
    match value:
        case list():
            return list(map(tagged, value))
        case dict():
            return {key: tagged(item) for key, item in value.items()}
        case None:
            return {"undefined": ""}
        case BigInt():
            return {"bigint": str(int(value))}
        case float() if not math.isfinite(value):
            return {"number": json.dumps(value)}
    return None if value is NULL else value


class JavaScript:
    def __init__(self, cut, folder):
        self.cut, self.folder = cut, write(folder, TARGETS["javascript"](cut, Origin()))

    def answers(self, examples, limits=None):
        lines = "".join(json.dumps([one.operator, tagged(one.arguments)]) + "\n" for one in examples)
        replies = run("node", HERE / "driver.js", self.folder, json.dumps(limits), given=lines).split("\n")[
            :-1
        ]
        return [Example(*one[:2], *json.loads(reply)) for one, reply in zip(examples, replies, strict=True)]


class Rust:
    """Unless it is `optimised`, an integer that wraps around is a panic."""

    def __init__(self, cut, folder, optimised=False):
        self.cut, self._idl = cut, Idl(Types(cut))
        self._operators = {one.name: one for one in cut.operators}
        driver = (HERE / "driver.rs").read_text("utf-8") + "\n".join(self._driver())
        self.folder = write(folder, TARGETS["rust"](cut, Origin()) | {"examples/driver.rs": driver})
        run("cargo", "build", "--offline", "--example", "driver", *["--release"] * optimised, folder=folder)
        self.program = folder / "target" / ("release" if optimised else "debug") / "examples/driver"

    def answers(self, examples, limits=None):
        """None for a call that Rust's types cannot hold."""
        lines = list(map(self.line, examples))
        given = "".join([_limits_line(limits) if limits else "", *filter(None, lines)])
        replies = map(json.loads, run(self.program, given=given).split("\n")[:-1])
        return [line and Example(*one[:2], *next(replies)) for one, line in zip(examples, lines, strict=True)]

    def line(self, example):
        arguments = self._operators[example.operator].arguments
        values = [*example.arguments, *[None] * len(arguments)]
        try:
            tokens = [
                x
                for one, value in zip(arguments, values, strict=False)
                for x in self._member(one, value, is_optional(one))
            ]
        except Unfit:
            return None
        return " ".join([example.operator, *map(str, tokens)]) + "\n"

    def _member(self, member, value, is_option):
        if is_option:
            return ["false"] if value is None else ["true", *self._tokens(member.type, value)]
        return self._tokens(member.type, member.default if value is None else value)

    def _tokens(self, type_, value):
        idl = self._idl
        if type_.name == "unsigned long" and type(value) is int and 0 <= value < 2**32:
            return [value]
        if (type_.category == "operand") != isinstance(value, Descriptor) and type_.category != "union":
            raise Unfit
        match type_.category, value:
            case "operand", _:
                return self._tokens(idl.interface.descriptor, dict(value))
            case "sequence", list():
                return [len(value), *(x for item in value for x in self._tokens(type_.parts[0], item))]
            case "dictionary", dict():
                members = idl.fields(type_.name).values()
                return [
                    x for one in members for x in self._member(one, value.get(one.name), one.may_be_absent)
                ]
            case "union", _:
                for position, part in enumerate(type_.parts):
                    try:
                        return [position, *self._tokens(part, value)]
                    except Unfit:
                        continue
            case "bigint", BigInt() if abs(value) < 2**127:
                return [int(value)]
            case "bigint", int() if type(value) is int:
                return [value]
            case "enum", str() if value in self.cut.core.index.enums[type_.name].values:
                return _text(value)
            case "string", str() if not re.search("[\ud800-\udfff]", value):
                return _text(value)
            case "float", int() | float() if type_.name.endswith("float") and 3.4e38 < abs(value) < math.inf:
                pass
            case "integer" | "float" | "boolean", _ if not isinstance(value, BigInt):
                idl.literal(type_, value)
                return [repr(value).lower()]
        raise Unfit

    def _driver(self):
        for name, type_ in self._idl.named.items():
            reading, writing = self._wire(type_)
            yield f"impl Wire for {name} {{ fn read(t: &mut Tokens) -> Result<Self> {{ {reading} }}"
            yield f"fn json(&self) -> String {{ {writing} }} }}"
        yield "fn prepared(name: &str, t: &mut Tokens) -> Result<Call> { Ok(match name {"
        for operator in self.cut.operators:
            reads, passed = "", []
            for at, one in enumerate(operator.arguments):
                name = self._idl.type_of(one.type)
                reads += f"let a{at}: {f'Option<{name}>' if is_optional(one) else name} = read(t)?;"
                option = f"a{at}.{'as_deref' if is_slice(one.type) else 'as_ref'}()"
                passed.append(f"a{at}" if is_copy(one.type) else option if is_optional(one) else f"&a{at}")
            made = f"{public(operator.name)}({', '.join(f'black_box({one})' for one in passed)})"
            yield f'"{operator.name}" => {{ {reads} Box::new(move |is_wanted| shown({made}, is_wanted)) }}'
        yield "_ => panic!() }) }"

    def _wire(self, type_):
        """How a value of it is read, and how it is written."""
        roles = self.cut.core.roles
        match type_.category:
            case "enum":
                return "Ok(Self::named(&read::<String>(t)?).unwrap())", "self.to_string().json()"
            case "union":
                variants = self._idl.variants(type_)
                arms = "".join(f"{at} => Self::{one}(read(t)?)," for at, one in enumerate(variants))
                written = "".join(f"Self::{one}(x) => x.json()," for one in variants)
                return (
                    f"Ok(match read::<usize>(t)? {{ {arms} _ => panic!() }})",
                    f"match self {{ {written} }}",
                )
            case "operand":
                reading = "input(&read(t)?)"
                members = {roles.data_type: "data_type()", roles.shape: "shape().to_vec()"}
            case "dictionary":
                members = {one.name: field for field, one in self._idl.fields(type_.name).items()}
                reading = "Ok(Self {" + "".join(f"{field}: read(t)?," for field in members.values()) + "})"
            case _:
                reading, members = "Ok(Self)", {}
        return reading, "object(&[" + "".join(f'("{k}", self.{v}.json()),' for k, v in members.items()) + "])"


def _text(value):
    return [len(value.encode()), *value.encode()]


def _limits_line(limits):
    most = limits.get("maxTensorByteLength")
    operators = {
        name: rows for name, rows in limits.items() if isinstance(rows, dict) and "dataTypes" not in rows
    }
    tokens = ["[limits]", *(["false"] if most is None else ["true", most]), len(operators)]
    for operator, rows in operators.items():
        tokens += [*_text(operator), len(rows)]
        for name, row in rows.items():
            tokens += [
                *_text(name),
                "true",
                len(row["dataTypes"]),
                *(x for one in row["dataTypes"] for x in _text(one)),
            ]
            tokens += [row["rankRange"]["min"], row["rankRange"]["max"]]
    return " ".join(map(str, tokens)) + "\n"


DRIVERS = {"javascript": JavaScript, "rust": Rust}


def driver_for(target, spec, folder, operators=None):
    return DRIVERS[target](Cut(spec.core, operators), folder)


def compared(driver, examples, limits=None):
    """The pairs of answers that differ, and how many of the others ended in each way."""
    differences, endings = [], Counter()
    for ours, theirs in zip(examples, driver.answers(examples, limits), strict=True):
        if theirs is None:
            endings["not typed"] += 1
        elif _gist(ours, ours) == _gist(theirs, ours) or _has_two_faults(ours, theirs):
            endings[ours.error or "accepted"] += 1
        elif (
            theirs.error == "stuck"
            and "does not fit an integer type" in theirs.message
            and not _fits(ours.result)
        ):
            endings["too wide"] += 1
        else:
            differences.append((ours, theirs))
    return differences, endings


def _gist(example, reference):
    """What must agree. An operand is no object here, and is checked inside the call that takes it.

    A label counts only in the options.
    """
    if example.error == "stuck":
        return example.error, example.code
    if not reference.code and re.search(r"<MLOperand|MLGraphBuilder\.input: ", reference.message):
        return example.error
    if reference.message.startswith("MLGraphBuilder.input") or "{'label': " in reference.message:
        return example.error, example.code, example.message.partition("MLGraphBuilder.")[2]
    return example[2:]


def _has_two_faults(ours, theirs):
    """The reference makes the operands first, and so never comes to an argument that cannot be converted."""
    return ours.message.startswith("MLGraphBuilder.input") and "arguments are required" in theirs.message


def _fits(result):
    """Whether each size is an unsigned long, which a text without its errata may not see to."""
    if isinstance(result, dict | list):
        return all(map(_fits, result.values() if isinstance(result, dict) else result))
    return not isinstance(result, int) or 0 <= result < 2**32
