"""All that resolving one algorithm may ask about the rest of the model."""

from webnn_generator.model.document import Algorithm, Model
from webnn_generator.model.expressions import Term
from webnn_generator.model.idl import Operation
from webnn_generator.model.tables import LimitsTable
from webnn_generator.resolve.terms import Link, Terms
from webnn_generator.reuse import Recording, recorded


class Surroundings(Recording):
    def __init__(self, model: Model) -> None:
        super().__init__()
        self._model = model
        self._terms = Terms(model.algorithms)

    @recorded
    def link(self, term: Term) -> Link | None:
        return self._terms.link(term)

    @recorded
    def algorithm(self, name: str) -> Algorithm | None:
        return self._model.by_name.get(name)

    @recorded
    def is_interface(self, name: str) -> bool:
        return name in self._model.index.interfaces

    @recorded
    def is_dictionary(self, name: str) -> bool:
        return name in self._model.index.dictionaries

    @recorded
    def members(self, dictionary: str) -> list[str]:
        return [field.name for field in self._model.index.fields(dictionary)]

    @recorded
    def overloads(self, interface: str, method: str) -> list[Operation]:
        return self._model.index.overloads(interface, method)

    @recorded
    def table_for(self, operator: str) -> LimitsTable | None:
        return self._model.table_for(operator)

    @recorded
    def tables_with_id(self, identifier: str) -> list[LimitsTable]:
        return [table for table in self._model.tables if table.id.lower() == identifier.lower()]

    @recorded
    def tables_in(self, section: str) -> list[LimitsTable]:
        return [table for table in self._model.tables if table.section == section]
