"""What the templates ask about a spec."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from webnn_generator.core.nodes import THIS
from webnn_generator.core.resolve.model import callees, reachable
from webnn_generator.python.api import interfaces
from webnn_generator.python.functions import listing
from webnn_generator.python.names import Namer, snake_case
from webnn_generator.specs import Spec
from webnn_generator.syntax import tables
from webnn_generator.syntax.actions import Step
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.idl_index import BUILDER
from webnn_generator.syntax.tables import Entry
from webnn_generator.targets.cut import Cut
from webnn_generator.targets.javascript import package as javascript
from webnn_generator.targets.rust import package as rust
from webnn_runtime.limits import TensorLimits
from webnn_spec.engine.cases import Case
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.patching.evidence import step_source, written
from webnn_spec.playground.views import entry_name, is_operator
from webnn_spec.site.computed import Example, computed_example
from webnn_spec.site.signatures import idl_of, python_of


@dataclass(frozen=True)
class Row:
    """A step's Bikeshed source and its Python. The first row, with no number, is the heading.

    `struck` is the source that an erratum has replaced or deleted.
    """

    number: str
    text: str
    python: list[str]
    erratum: str = ""
    struck: str = ""


@dataclass(frozen=True)
class Cell:
    text: str
    erratum: str = ""
    struck: str = ""


@dataclass(frozen=True)
class Limits:
    columns: list[str]
    rows: list[tuple[tables.Row, list[Cell]]]


class Facts:
    """An address is a page's path from the root of the site."""

    def __init__(self, spec: Spec) -> None:
        self.spec, self.model = spec, spec.corrected.model
        reference = compile_spec(spec)
        self.layout, self._api, self.runner = (
            reference.package.layout,
            reference.api,
            Runner(reference.module),
        )
        self.operators = sorted(self.model.index.operators, key=str.lower)
        self.data_types = self._api.data_types
        self._pages, self._anchors = Namer({"index"}), Namer()
        builders = (found for found in interfaces(self.layout) if found.name == BUILDER)
        self._methods = {method.name: method for builder in builders for method in builder.methods}

    def page_of(self, operator: str) -> str:
        return self._pages(operator, snake_case(operator))

    def anchor(self, algorithm: Algorithm) -> str:
        return self._anchors(algorithm.name, snake_case(self.title(algorithm))).replace("_", "-")

    def entry(self, algorithm: Algorithm) -> str:
        return entry_name(algorithm, self.model)

    def title(self, algorithm: Algorithm) -> str:
        name = algorithm.title if is_operator(algorithm, self.model) else algorithm.name
        return name.removeprefix(f"{BUILDER}/")

    def address(self, algorithm: Algorithm, step: str | None = None) -> str:
        at_step = f"#{self.anchor(algorithm)}-{step}" if step and self._has_step(algorithm, step) else ""
        if is_operator(algorithm, self.model):
            return f"operators/{self.page_of(algorithm.title)}/{at_step}"
        page = "helpers" if algorithm.kind == "helper" else "members"
        return f"reference/{page}/{at_step or f'#{self.anchor(algorithm)}'}"

    def _has_step(self, algorithm: Algorithm, number: str) -> bool:
        return bool(algorithm.step(number) or self.spec.written.by_name[algorithm.name].step(number))

    def algorithms_of(self, operator: str) -> list[Algorithm]:
        """An operator's own steps, and the helpers in its section that they reach."""
        own = [
            found
            for found in self.model.algorithms
            if found.title == operator and is_operator(found, self.model)
        ]
        reached = reachable(self.spec.resolved, *(found.name for found in own))
        beside = (found for found in self.model.algorithms if own and found.section == own[0].section)
        return own + [found for found in beside if found.name in reached and found.kind == "helper"]

    def other_algorithms(self, are_helpers: bool) -> list[Algorithm]:
        others = (found for found in self.model.algorithms if not is_operator(found, self.model))
        wanted = (found for found in others if (found.kind == "helper") == are_helpers)
        return sorted(wanted, key=lambda found: self.title(found).lower())

    def callees(self, algorithms: Sequence[Algorithm]) -> list[Algorithm]:
        names = {name for found in algorithms for name in callees(self.spec.resolved.by_name[found.name])}
        return [self.model.by_name[name] for name in sorted(names - {found.name for found in algorithms})]

    def rows(self, algorithm: Algorithm) -> list[Row]:
        heading, *lines = listing(self.layout, algorithm.name)
        names = (f"|{p.name}|" for p in algorithm.parameters if p.name != THIS)
        rows = [Row("", f"{algorithm.title}({', '.join(names)})", [heading.code])]
        rows += self._step_rows(algorithm)
        by_number, row = {row.number: row for row in rows[1:]}, rows[0]
        for line in lines:
            row = by_number.get(line.step, row)
            row.python.append(line.code)
        return rows

    def _step_rows(self, algorithm: Algorithm) -> list[Row]:
        """The steps as they are corrected, with those that errata have deleted in their places."""
        before = {step.number: step for step in self.spec.written.by_name[algorithm.name].all_steps()}
        rows = {}
        for step in algorithm.all_steps():
            struck = (
                step_source(self.spec, before[step.number]) if step.erratum and step.number in before else ""
            )
            rows[step.number] = Row(step.number, step_source(self.spec, step), [], step.erratum, struck)
        changed = {
            match.target.number: match.erratum.id
            for match in self.spec.corrected.matches
            if match.algorithm == algorithm.name and isinstance(match.target, Step)
        }
        for number in before.keys() - rows.keys():
            erratum = next(changed[own] for own in changed if f"{number}.".startswith(f"{own}."))
            rows[number] = Row(number, "", [], erratum, step_source(self.spec, before[number]))
        return sorted(rows.values(), key=lambda row: _order(row.number))

    def other_languages(self, algorithms: Sequence[Algorithm]) -> list[tuple[str, str, str]]:
        """Each language's title, its name for the highlighter, and the algorithms' code."""
        return [
            (title, title.lower(), "\n\n".join(code[one.name] for one in algorithms if one.name in code))
            for title, code in self._listings.items()
        ]

    @cached_property
    def _listings(self) -> dict[str, dict[str, str]]:
        cut = Cut(self.spec.core)
        return {"JavaScript": javascript.listings(cut), "Rust": rust.listings(cut)}

    def idl(self, operator: str) -> str:
        return idl_of(self.model.index.operators[operator], self.model.index)

    def python_signature(self, operator: str) -> str:
        return python_of(self._methods[operator])

    def example(self, case: Case) -> Example:
        return computed_example(self.runner, case)

    def limits(self, operator: str) -> Limits | None:
        table = self.model.table_for(operator)
        if table is None or not table.rows:
            return None
        rows = [(row, [self._cell(entry) for entry in row.entries]) for row in table.rows]
        return Limits([entry.column for entry in table.rows[0].entries], rows)

    def first_limits(self, operator: str) -> TensorLimits | None:
        return next(iter(self._api.operators[operator].table.values()), None)

    def _cell(self, entry: Entry) -> Cell:
        text = written(self.spec, entry).replace('"', "")
        for match in self.spec.corrected.matches:
            if any(entry is corrected for corrected in match.correction):
                return Cell(text, match.erratum.id, written(self.spec, match.target).replace('"', ""))
        return Cell(text)


def _order(number: str) -> list[tuple[int, int, str]]:
    """Step 4a comes after step 4 and all of its substeps."""
    return [(int(digits), len(letters), letters) for digits, letters in re.findall(r"(\d+)([a-z]*)", number)]
