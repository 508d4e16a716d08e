"""The one module that talks to z3. Its budgets count z3's own steps, so no answer depends on the clock."""

import math
import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

from webnn_spec.prover import terms as t
from webnn_spec.prover.terms import Bool, Int, Term

_UNINTERPRETED = "(declare-fun times (Int Int) Int)(declare-fun quotient (Int Int) Int)"
_VALUE = re.compile(r"\(t\d+\s+(true|false|\d+|\(-\s+\d+\))\)")


@cache
def _z3() -> Any:
    try:
        z3 = import_module("z3")
    except Exception:  # without its library, z3 raises an exception of its own
        return None
    z3.set_param("ctrl_c", False)  # else z3 keeps Ctrl-C to itself, and only answers "unknown"
    return z3


def is_available() -> bool:
    return _z3() is not None


class Session:
    """One formula, which can grow. Unless `is_exact`, z3 knows of `opaque` terms only what it is told."""

    def __init__(self, *, is_exact: bool = False) -> None:
        # A context of its own, so that no answer depends on what was asked before.
        self._context = _z3().Context()
        self._is_exact = is_exact
        self._names: dict[Term, str] = {}
        self._logarithms: dict[Int, str] = {}
        self._script = [_UNINTERPRETED]
        self.variables: list[Term] = []
        self.opaque: list[Term] = []
        self.spent = 0

    def add(self, formula: Bool) -> None:
        if formula is not True:
            self._script.append(f"(assert {self.name(formula)})")

    def check(self, budget: int, assuming: Bool = True) -> bool | None:
        """Whether all that was added can hold. None if the budget runs out."""
        if budget <= 0:
            return None
        switch = f"s{self.spent}"
        self._script.append(f"(declare-const {switch} Bool)(assert (=> {switch} {self.name(assuming)}))")
        self._run("")
        answer = self._run(
            f"(set-option :rlimit {budget})(check-sat-assuming ({switch}))(set-option :rlimit 0)"
        )
        self.spent = max(int(re.findall(r"\d+", self._run("(get-info :rlimit)"))[0]), self.spent + 1)
        return {"sat": True, "unsat": False, "unknown": None}[answer.strip()]

    def model(self) -> tuple[dict[str, int], dict[Term, int]]:
        """After a check that held: the values of the variables, and of the opaque terms."""
        asked = self.variables + self.opaque
        answer = self._run(f"(get-value ({' '.join(map(self.name, asked))}))") if asked else ""
        values = dict(zip(asked, map(_number, _VALUE.findall(answer)), strict=True))
        return {v.data[0]: values[v] for v in self.variables}, {term: values[term] for term in self.opaque}

    def _run(self, command: str) -> str:
        script, self._script = "\n".join([*self._script, command]), []
        return str(_z3().Z3_eval_smtlib2_string(self._context.ref(), script))

    def name(self, value: Any) -> str:
        """Makes a term known, if it is not yet."""
        if not isinstance(value, Term):
            return str(value).lower() if value >= 0 else f"(- {-value})"
        if value not in self._names:
            for term in t.subterms([value], self._names):
                if term not in self._names:  # defining one term can define a later one
                    self._define(term)
        return self._names[value]

    def _define(self, term: Term) -> None:
        parts = [self.name(part) for part in term.parts]
        name = self._names[term] = f"t{len(self._names)}"
        sort = "Bool" if term.op in ("flag", "at most", "equal", "no larger", "not", "and") else "Int"
        is_linear = term.op == "quotient" and not isinstance(term.parts[1], Term)
        is_opaque = term.op == "nearest" or (term.op in ("times", "quotient") and not is_linear)
        meaning = self._meaning(term, parts)
        self._script.append(
            f"(define-fun {name} () {sort} {meaning})" if meaning else f"(declare-const {name} {sort})"
        )
        if is_opaque or term.op == "integer":
            self._script.append(f"(assert (<= {self.name(term.low)} {name} {self.name(term.high)}))")
        if term.op == "times" and not self._is_exact:
            self._script.append(f"(assert (= {name} (times {parts[1]} {parts[0]})))")
        if is_opaque or not parts:
            (self.opaque if is_opaque else self.variables).append(term)

    def _meaning(self, term: Term, parts: Sequence[str]) -> str:
        joined = " ".join(parts)
        match term.op:
            case "sum":
                constant, weights = term.data
                products = (f"(* {self.name(w)} {part})" for w, part in zip(weights, parts, strict=True))
                return f"(+ {self.name(constant)} {' '.join(products)})"
            case "times":
                return f"({'*' if self._is_exact else 'times'} {joined})"
            case "quotient":
                return f"({'quotient' if isinstance(term.parts[1], Term) else 'div'} {joined})"
            case "remainder":
                dividend, divisor = term.parts
                rest = t.minus(dividend, t.times(t.quotient(dividend, divisor), divisor))
                return self.name(t.choose(t.less(0, divisor), rest, 0))
            case "choose":
                return f"(ite {joined})"
            case "at most" | "equal":
                return f"({'=' if term.op == 'equal' else '<='} {joined} {self.name(term.data)})"
            case "no larger":
                return f"(<= {' '.join(map(self._logarithm, term.parts))})"
            case "not" | "and":
                return f"({term.op} {joined})"
        return ""

    def _logarithm(self, value: Int) -> str:
        """A real number that is the binary logarithm of the value's magnitude, unless the value is 0."""
        if value not in self._logarithms:
            meaning = self._logarithm_by_parts(value) if isinstance(value, Term) else ""
            name = self._logarithms[value] = f"l{len(self._logarithms)}"
            if meaning:
                self._script.append(f"(define-fun {name} () Real {meaning})")
            elif isinstance(value, Term):
                is_unit = self.name(t.within(value, -1, 1))
                self._script.append(
                    f"(declare-const {name} Real)(assert (ite {is_unit} (= {name} 0.0) (>= {name} 1.0)))"
                )
            else:
                exact = math.log2(abs(value) or 1)
                margin = 0 if abs(value).bit_count() < 2 else 1e-3
                is_near = f"(<= {exact - margin:.4f} {name} {exact + margin:.4f})"
                self._script.append(f"(declare-const {name} Real)(assert {is_near})")
        return self._logarithms[value]

    def _logarithm_by_parts(self, term: Term) -> str:
        if term.op == "choose":
            condition, *sides = term.parts
            return f"(ite {self.name(condition)} {' '.join(map(self._logarithm, sides))})"
        factors = t.factors(term)
        return f"(+ {' '.join(map(self._logarithm, factors))})" if factors else ""


def _number(text: str) -> int:
    return int(text == "true") if text.isalpha() else int(re.sub(r"[()\s]", "", text))
