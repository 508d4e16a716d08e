"""All that resolving one algorithm may know of the rest of the model, apart from its tables."""

from collections.abc import Hashable

from webnn_generator.cache import remembered
from webnn_generator.core.resolve.terms import Terms
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm, Model
from webnn_generator.syntax.printer.expressions import is_condition
from webnn_generator.syntax.walk import closure, find


class Surroundings:
    """Models that are alike in all this have the same `key`."""

    def __init__(self, model: Model) -> None:
        self.index, self.roles, self.algorithms = model.index, model.roles, model.by_name
        self.slots = [slot for slot in model.slots if slot.initial]
        self.link = Terms(model.algorithms).link
        self.users_of_this = self._users_of_this()
        headings = tuple(
            (one.name, one.kind, one.title, one.aliases, one.parameters) for one in model.algorithms
        )
        # Setting "x's shape" sets what its definition points at.
        self.places = {one.name: one for one in model.algorithms if _may_be_place(one)}
        content = model.declared, headings, tuple(self.places.values()), self.users_of_this
        self.key: Hashable = remembered(("surroundings", content), object)

    def members(self, dictionary: str) -> list[str]:
        return [field.name for field in self.index.fields(dictionary)]

    def _users_of_this(self) -> frozenset[str]:
        """A helper's [=this=] is its caller's."""
        helpers = [one for one in self.algorithms.values() if one.kind == "helper"]
        users = {one.name for one in helpers if x.THIS in find(one.steps, x.Constant)}
        links = {one.name: map(self.link, set(find(one.steps, x.Term))) for one in helpers}
        calls = {name: {link.algorithm for link in found if link} for name, found in links.items()}
        return frozenset(closure(users, lambda user: [name for name in calls if user in calls[name]]))


def _may_be_place(definition: Algorithm) -> bool:
    match definition.steps, definition.parameters:
        case [a.Step([a.Return(value)])], [_]:
            return not is_condition(value)
    return False
