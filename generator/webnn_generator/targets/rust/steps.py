"""Rust for the functions of the cut."""

from collections.abc import Iterator

from webnn_generator.core import nodes as n
from webnn_generator.syntax.walk import find, walk
from webnn_generator.targets.layout import SPACE, block, call, group, listed
from webnn_generator.targets.names import link, place_members, remark
from webnn_generator.targets.nodes import Builtin, Failing, changed_by, leaves, places_of, root_of
from webnn_generator.targets.rust.expressions import Expressions, finished, may_fail
from webnn_generator.targets.rust.types import (
    ATOM,
    NUMBER,
    UNIT,
    VALUE,
    Code,
    Types,
    coerced,
    string,
    unset,
)
from webnn_generator.targets.scopes import Local, Scopes


def written(types: Types) -> tuple[dict[str, str], set[str]]:
    """The code of each function, and the names of those that return a `Result`."""
    codes, fallible = {}, set(types.cut.recursive)
    for name, function in types.cut.functions.items():
        if name not in fallible:
            codes[name] = _Writer(types, function, fallible).whole()
        if name in fallible or may_fail(codes[name]) or function.all(Failing):
            fallible.add(name)
            codes[name] = _Writer(types, function, fallible).whole()
    return {name: finished(code) for name, code in codes.items()}, fallible


class _Writer(Expressions):
    def whole(self) -> str:
        function, types = self.function, self.types
        self._scopes, self._step = Scopes(function), ""
        self._result, self._is_fallible = types.result_of(function), function.name in self.fallible
        parameters, lines = list[str](), []
        for parameter, local in zip(function.parameters, self._scopes.parameters, strict=True):
            if local.name in self.variables:  # of two with one name, the steps mean the first
                local = Local(f"{local.name} {len(parameters)}", parameter.type, is_read=False)
            rep, name = types.of(parameter.type), self.name(local.name, local.is_read)
            parameters.append(f"{name}: {'&' * (not rep.is_copy)}{rep}")
            given = self.variables[local.name] = Code(name, rep, "place" if rep.is_copy else "reference")
            if local.is_set_again or (local.is_changed and rep != VALUE):
                lines.append(
                    f"let {self._declared(local)} = {coerced(given, types.of(local.type)).owned.text};"
                )
        lines += self._block(function.body, is_last=True)
        lines += ["Ok(())"] * (self._is_fallible and not leaves(function.body))
        result = (
            f" -> Result<{self._result}>"
            if self._is_fallible
            else f" -> {self._result}" * (self._result != UNIT)
        )
        code = block(f"pub fn {call(types.names.functions[function.name], *parameters)}{result}", lines)
        heading = f"/// {remark(function.title)}: <{link(function.section)}>\n#[inline]\n{code}"
        if function.kind == "helper" and not function.all(Failing):
            return heading
        place = listed("Algorithm {", place_members(function, string), "}", SPACE)
        return f"pub const {types.place_of(function)}: Algorithm = {place};\n\n{heading}"

    def _declared(self, local: Local) -> str:
        rep = self.types.of(local.type)
        name = self.name(local.name, local.is_read)
        self.variables[local.name] = Code(name, unset(rep) if local.may_be_unset else rep, "place")
        return (
            "mut " * (local.is_set_again or local.may_be_unset or (local.is_changed and rep != VALUE)) + name
        )

    def _block(self, statements: n.Block, is_last: bool = False) -> list[str]:
        lines, outer = [], dict(self.variables)
        for statement in statements:
            if statement.step not in ("", self._step):
                self._step = statement.step
                lines.append(f"// {remark(statement.step)}")
            locals_ = self._scopes.declared[id(statement)]
            for local in (one for one in locals_ if not one.is_set_at_once):
                name = self._declared(local)
                lines.append(f"let {name}: {self.variables[local.name].rep}{' = None' * local.may_be_unset};")
            own = {one.name: one for one in locals_ if one.is_set_at_once}
            lines += self._statement(
                statement, own, is_last and statement is statements[-1] and leaves(statements)
            )
        self.variables = outer
        return lines

    def _statement(self, node: n.Statement, own: dict[str, Local], is_last: bool) -> Iterator[str]:
        """`own` are the variables that it declares."""
        match node:
            case n.If(condition, then, otherwise):
                header, lines = f"if {self.test(condition)}", self._block(then, is_last)
                if self._scopes.is_chained(node):
                    yield block(header, lines, f"}} else {next(self._statement(otherwise[0], {}, is_last))}")
                else:
                    yield block(
                        header, lines, block("} else", self._block(otherwise, is_last)) if otherwise else "}"
                    )
            case n.While(condition, body):
                yield block(f"while {self.test(condition)}", self._block(body))
            case n.For():
                yield self._for(node, own)
            case n.Assign(n.Variable(name), value) if own:
                rep = self.types.of(own[name].type)
                first = self.value(value, rep).owned.text
                yield f"let {self._declared(own[name])}{f': {rep}' * bool(rep.word)} = {first};"
            case n.Assign(n.Variable(name), value):
                yield self._assignment(self.variables[name], value)
            case n.Assign(n.ListOf(places), value):
                yield from self._unpacking([x.name for x in places if isinstance(x, n.Variable)], value, own)
            case n.Assign(n.Field(base, name), value):
                owner = self.solid(base, is_changed=True)
                if (field := self.types.member(owner, name)).mode == "place":
                    yield self._assignment(field, value)
                else:
                    stored = self.value(value, VALUE).owned.text
                    yield coerced(owner, VALUE).method("set_member", string(name), stored) + "?;"
            case n.Assign(n.Index(base, index), value):
                yield from self._changing(base, "set", [index, value])
            case n.Do(n.Intrinsic(effect, (base, *given))) if effect in n.CHANGES:
                yield from self._changing(base, effect.name.lower(), given)
            case n.Do(value):
                done = self.code(value)
                is_call = isinstance(value, n.Call) and (done.text.endswith("?") or done.rep == UNIT)
                yield f"{done.text};" if is_call else f"let _ = {done.passed};"
            case n.Return(value):
                result = self._returned(value) if value else Code("()", UNIT)
                code = result.ok if self._is_fallible else result.owned.text * (value is not None)
                yield code if is_last else f"return {code}".rstrip() + ";"
            case Failing():
                yield f"Err({self.error(node)})" if is_last else f"return Err({self.error(node)});"
            case n.Jump(word):
                yield f"{word};"
            case _:
                raise AssertionError(f"the cut has left {node}")

    def _assignment(self, place: Code, value: n.Expr) -> str:
        return f"{place.text} = {self.value(value, place.rep).owned.text};"

    def _returned(self, value: n.Expr) -> Code:
        """A variable of the function's own is moved."""
        if isinstance(value, n.Variable) and self.variables[value.name].mode == "place":
            code = self.code(value)
            return coerced(code._replace(mode="value") if code.mode == "place" else code, self._result)
        return self.value(value, self._result)

    def _changing(self, base: n.Expr, method: str, given: list[n.Expr]) -> Iterator[str]:
        items = self.solid(base, is_changed=True)
        arguments = self.arguments(items, method, given)
        # A list that is borrowed to be changed cannot be read meanwhile.
        if items.mode == "reference" and root_of(base) in walk(tuple(given)):
            yield f"let part = {listed('(', arguments, ')') if arguments[1:] else arguments[0]};"
            arguments = ["part.0", "part.1"] if arguments[1:] else ["part"]
        yield self.change(items, method, arguments).text + ";"

    def _unpacking(self, names: list[str], value: n.Expr, own: dict[str, Local]) -> Iterator[str]:
        items = self.items(value)
        whole, item = call("unpacked", items.borrowed) + "?", items.rep.item
        targets = [self._declared(own[name]) if own else self.variables[name].text for name in names]
        if all(self.variables[name].rep == item for name in names):
            yield f"{'let ' * bool(own)}{listed('[', targets, ']')} = {whole};"
            return
        yield f"let part: [{item}; {len(names)}] = {whole};"
        for at, (name, target) in enumerate(zip(names, targets, strict=True)):
            code = coerced(Code(f"part[{at}]", item, "place"), self.variables[name].rep)
            yield f"{'let ' * bool(own)}{target} = {code.owned.text};"

    def _for(self, loop: n.For, own: dict[str, Local]) -> str:
        name, collection = loop.variables[0].name, loop.collection
        if isinstance(collection, Builtin) and collection.function == "range":
            ends = (self.value(one, NUMBER).owned.text for one in collection.arguments)
            source, item = call("indices", *ends) + "?", NUMBER
        else:
            items = self.items(collection)
            item = items.rep.item
            way = "iter().copied()" if item.is_copy else "iter().cloned()"
            source = f"{items.at(ATOM)}.{'to_vec()' if _is_disturbed(loop) else way}"
        outer = dict(self.variables)
        target = self._declared(own[name]) if own else self.variables[name].text
        if own and self.variables[name].rep == item:
            lines = self._block(loop.body)
        else:
            first = coerced(Code("part", item), self.variables[name].rep).owned.text
            target, lines = "part", [f"{'let ' * bool(own)}{target} = {first};", *self._block(loop.body)]
        self.variables = outer
        return block(group(f"for {target} in {source}"), lines)


def _is_disturbed(loop: n.For) -> bool:
    """Whether it sets or changes a variable that its collection is read from."""
    places = (place for one in walk(loop) for place in (changed_by(one), *places_of(one)) if place)
    return not set(map(root_of, places)).isdisjoint(find(loop.collection, n.Variable))
