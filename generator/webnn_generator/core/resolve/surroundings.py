"""All that resolving one algorithm may ask about the rest of the model.

The questions are recorded: while they get the same answers, the algorithm resolves as it did before.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from webnn_generator.core.resolve.terms import Link, Terms
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.expressions import Term
from webnn_generator.syntax.idl import Field, Operation
from webnn_generator.syntax.tables import LimitsTable

Question = tuple[Callable[..., Any], tuple[Any, ...]]
Method = TypeVar("Method", bound=Callable[..., Any])


def _recorded(method: Method) -> Method:
    def ask(self: "Surroundings", *arguments: Any) -> Any:
        answer = self.asked[method, arguments] = self.answer_to((method, arguments))
        return answer

    return cast(Method, ask)


class Surroundings:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._terms = Terms(model.algorithms)
        self._answers: dict[Question, Any] = {}
        self.asked: dict[Question, Any] = {}

    def answer_to(self, question: Question) -> Any:
        if question not in self._answers:
            method, arguments = question
            self._answers[question] = method(self, *arguments)
        return self._answers[question]

    def agrees_with(self, answers: dict[Question, Any]) -> bool:
        return all(self.answer_to(question) == answer for question, answer in answers.items())

    @_recorded
    def link(self, term: Term) -> Link | None:
        return self._terms.link(term)

    @_recorded
    def algorithm(self, name: str) -> Algorithm | None:
        return self._model.by_name.get(name)

    @_recorded
    def is_interface(self, name: str) -> bool:
        return name in self._model.index.interfaces

    @_recorded
    def is_dictionary(self, name: str) -> bool:
        return name in self._model.index.dictionaries

    @_recorded
    def members(self, dictionary: str) -> list[str]:
        return [field.name for field in self._model.index.fields(dictionary)]

    @_recorded
    def member(self, dictionary: str, name: str) -> Field | None:
        return next((field for field in self._model.index.fields(dictionary) if field.name == name), None)

    @_recorded
    def overloads(self, interface: str, method: str) -> list[Operation]:
        return self._model.index.overloads(interface, method)

    @_recorded
    def table_for(self, operator: str) -> LimitsTable | None:
        return self._model.table_for(operator)

    @_recorded
    def tables_with_id(self, identifier: str) -> list[LimitsTable]:
        return [table for table in self._model.tables if table.id.lower() == identifier.lower()]

    @_recorded
    def tables_in(self, section: str) -> list[LimitsTable]:
        return [table for table in self._model.tables if table.section == section]
