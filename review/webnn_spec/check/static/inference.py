"""Works out the types of values, as far as the text settles them. None is a type that it does not."""

from collections.abc import Iterable

from webnn_generator.core.resolve.model import THIS_PARAMETER, operation_of
from webnn_generator.core.resolve.variables import bound_by
from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.document import Algorithm
from webnn_generator.syntax.idl import Attribute, Type
from webnn_generator.syntax.printer.expressions import is_condition
from webnn_runtime.numbers import INTEGER_RANGES
from webnn_spec.check.static.review import Review
from webnn_spec.check.static.statements import with_action

NUMBER, STRING, BOOLEAN, LIST, MAP = map(Type, ("number", "string", "boolean", "list", "map"))
PROMISE, OPERATOR = Type("promise"), Type("operator")
NUMBERS = Type("list", (NUMBER,))

_FLOATS = ("float", "double", "unrestricted float", "unrestricted double")
_PLAIN = {
    **dict.fromkeys((*INTEGER_RANGES, *_FLOATS, "bigint", "number", "integer"), NUMBER),
    **dict.fromkeys(("string", "DOMString", "USVString"), STRING),
    **dict.fromkeys(("sequence", "FrozenArray", "list", "set", "queue"), LIST),
    **dict.fromkeys(("record", "map"), MAP),
    **dict.fromkeys(("Promise", "promise"), PROMISE),
    "boolean": BOOLEAN,
    "operator": OPERATOR,
}
_WORDS = {"true": BOOLEAN, "false": BOOLEAN, "NaN": NUMBER, "Infinity": NUMBER}
_NUMERIC_FUNCTIONS = ("size", "floor", "ceil", "round", "negative", "min", "max", "sum", "product")


class Types:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._variables: dict[str, dict[str, Type | None]] = {}
        self._results: dict[str, Type | None] = {}
        self._slots = {(slot.interface, slot.name): slot.type for slot in review.model.slots}

    def declared(self, type_: Type | None) -> Type | None:
        """An IDL type or a word of a heading, with every kind of number, string and list made one."""
        if type_ is None:
            return None
        index = self._review.index
        type_ = index.expand(type_)
        if type_.name == "or":
            return _common(map(self.declared, type_.parameters))
        if (plain := _PLAIN.get(type_.name)) in (LIST, MAP) and plain and type_.parameters:
            return _holding(plain, self.declared(type_.parameters[-1]))
        is_defined = any(type_.name in names for names in (index.interfaces, index.dictionaries, index.enums))
        return plain or (Type(type_.name) if is_defined else None)

    def parameters(self, algorithm: Algorithm) -> list[Type | None]:
        """A parameter without a type has that of the parameter which it is handed on to."""
        types = [self.declared(Type(parameter.type)) for parameter in algorithm.parameters]
        if operation := operation_of(algorithm, self._review.index):
            return [types[0], *(self.declared(argument.type) for argument in operation.arguments)]
        if all(types):
            return types
        handed = {
            argument.name: self.declared(Type(parameter.type))
            for statement in self._review.statements[algorithm.name]
            for call in statement.find(x.Invoke)
            for argument, parameter in zip(
                call.arguments, self._review.model.by_name[call.algorithm].parameters, strict=False
            )
            if isinstance(argument, x.Variable)
        }
        return [type_ or handed.get(p.name) for type_, p in zip(types, algorithm.parameters, strict=True)]

    def result(self, name: str) -> Type | None:
        if name not in self._results:
            self._results[name] = None  # for an algorithm that calls itself
            values = [found.value for _, found in with_action(self._review.statements[name], a.Return)]
            self._results[name] = _common(self.of(value, name) for value in values if value != x.FAILURE)
        return self._results[name]

    def of(self, node: x.Expr, algorithm: str) -> Type | None:
        match node:
            case x.Variable(name):
                return self._variables_of(algorithm).get(name)
            case x.Constant("this"):
                return self._variables_of(algorithm).get(THIS_PARAMETER)
            case x.Constant(word):
                return _WORDS.get(word)
            case x.Number() | x.Arithmetic():
                return NUMBER
            case x.Text(_, enum):
                return self.declared(Type(enum)) or STRING
            case x.Member():
                return self._member(node)
            case x.Index(base):
                return item_of(self.of(base, algorithm))
            case x.ListOf(items):
                return _holding(LIST, _common(self.of(item, algorithm) for item in items))
            case x.Range() | x.Apply("indices" | "named_dimensions"):
                return NUMBERS
            case x.Apply("clone" | "reversed" | "sorted" | "slice" | "drop_last", (first, *_)) | x.Guarded(
                first
            ):
                return self.of(first, algorithm)
            case x.Apply(function) if function in _NUMERIC_FUNCTIONS:
                return NUMBER
            case x.New(name):
                return self.declared(Type(name))
            case x.Rejected():
                return PROMISE
            case x.NewOperator():
                return OPERATOR
            case x.Conditional(value, _, otherwise):
                return _common([self.of(value, algorithm), self.of(otherwise, algorithm)])
            case x.Invoke(name):
                return self.result(name)
        return BOOLEAN if is_condition(node) else None

    def fits(self, actual: Type | None, wanted: Type | None) -> bool:
        if actual is None or wanted is None:
            return True
        index = self._review.index
        names = {actual.name, wanted.name}
        if STRING.name in names and not names.isdisjoint(index.enums):
            return True
        if actual.name != wanted.name:
            return any(parent.name == wanted.name for parent in index.ancestry(actual.name))
        return self.fits(item_of(actual), item_of(wanted))

    def _member(self, member: x.Member) -> Type | None:
        if member.is_slot:
            return self.declared(self._slots.get((member.owner, member.name)))
        index = self._review.index
        interface = index.interfaces.get(member.owner)
        attributes = (
            [found for found in interface.members if isinstance(found, Attribute)] if interface else []
        )
        types = {found.name: found.type for found in index.fields(member.owner)}
        types |= {found.name: found.type for found in attributes}
        return self.declared(types.get(member.name))

    def _variables_of(self, name: str) -> dict[str, Type | None]:
        """A variable has a type only if all its values agree."""
        if name in self._variables:
            return self._variables[name]
        algorithm = self._review.model.by_name[name]
        names = (parameter.name for parameter in algorithm.parameters)
        known = self._variables[name] = dict(zip(names, self.parameters(algorithm), strict=True))
        for statement in self._review.statements[name]:
            bound = bound_by(statement.action)
            types: list[Type | None] = [None] * len(bound)
            match statement.action:
                case a.Assign(x.Variable(), value):
                    types = [self.of(value, name)]
                case a.Assign(x.ListOf(), value):
                    types = [item_of(self.of(value, name))] * len(bound)
                case a.ForEach(_, collection) | a.Dequeue(_, collection):
                    types[-1] = item_of(self.of(collection, name))
                case a.ForEachInstance(interface):
                    types = [Type(interface)]
                case a.Change("append" | "prepend", x.Variable(variable), item) if (
                    known.get(variable) == LIST
                ):
                    known[variable] = _holding(LIST, self.of(item, name))
            for bound_variable, type_ in zip(bound, types, strict=True):
                known[bound_variable.name] = _common([known.get(bound_variable.name, type_), type_])
        return known


def item_of(collection: Type | None) -> Type | None:
    return collection.parameters[0] if collection and collection.parameters else None


def described(type_: Type) -> str:
    article = "an" if type_.name.startswith(("ML", "o")) else "a"
    item = item_of(type_)
    return f"{article} {type_.name}" + (f" of {item.name}s" if item else "")


def _holding(collection: Type, item: Type | None) -> Type:
    return Type(collection.name, (item,) if item else ())


def _common(types: Iterable[Type | None]) -> Type | None:
    distinct = set(types)
    if len(distinct) > 1 and all(type_ and type_.name == LIST.name for type_ in distinct):
        return _common(distinct - {LIST}) if LIST in distinct else LIST
    return distinct.pop() if len(distinct) == 1 else None
