"""All that emitting one algorithm may ask about the rest of the package."""

from functools import lru_cache

from webnn_generator.emit.layout import Layout
from webnn_generator.emit.naming import class_name
from webnn_generator.reuse import Recording, recorded

_class_name = lru_cache(maxsize=4096)(class_name)


class Outside(Recording):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self._layout = layout
        self._index = layout.model.index

    @recorded
    def place_of(self, algorithm: str) -> tuple[str, str] | None:
        """Its module and its function."""
        layout = self._layout
        return (
            (layout.module_of[algorithm], layout.function_of[algorithm])
            if algorithm in layout.module_of
            else None
        )

    @recorded
    def names_in(self, module: str) -> frozenset[str]:
        layout = self._layout
        return layout.reserved | {layout.function_of[found.name] for found in layout.modules.get(module, ())}

    @recorded
    def is_metered(self, algorithm: str) -> bool:
        return algorithm in self._layout.metered

    @recorded
    def result_of(self, algorithm: str) -> tuple[str, str]:
        """The annotation of its result, and the IDL's name for that, if it has one."""
        result = self._layout.result_type(self._layout.model.by_name[algorithm])
        names = (*self._index.interfaces, *self._index.dictionaries)
        return result, next((name for name in names if _class_name(name) == result), "")

    @recorded
    def kind_of(self, name: str) -> str:
        index = self._index
        kinds = {"interface": index.interfaces, "dictionary": index.dictionaries, "enum": index.enums}
        return next((kind for kind, names in kinds.items() if name in names), "")

    @recorded
    def has_pair_table(self, section: str) -> bool:
        return any(table.section == section for table in self._layout.model.pair_tables)

    @recorded
    def table_constant(self, identifier: str) -> str:
        return self._layout.table_constant(identifier)

    @recorded
    def arguments_of(self, operator: str) -> list[str]:
        operation = self._index.operators.get(operator)
        return [argument.name for argument in operation.arguments] if operation else []
