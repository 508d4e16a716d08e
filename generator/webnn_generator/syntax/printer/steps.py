"""Prints clauses, steps and algorithms."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import assert_never

from webnn_generator.syntax import actions as a
from webnn_generator.syntax import expressions as x
from webnn_generator.syntax.actions import Action, Step
from webnn_generator.syntax.document import Algorithm, Parameter
from webnn_generator.syntax.printer.expressions import (
    OPERAND,
    POSTFIX,
    SUM,
    is_condition,
    print_expression,
    print_link,
    print_series,
    print_term,
)

_INDENT = "    "
_CHANGES = {
    "append": "[=list/append=] {item} to {collection}",
    "prepend": "[=list/prepend=] {item} to {collection}",
    "extend": "[=list/extend=] {collection} with {item}",
    "remove": "[=list/remove=] {item} from {collection}",
    "remove all": "[=list/remove=] all items equal to {item} from {collection}",
    "remove at": "[=list/remove=] the item at index {item} from {collection}",
    "write": "[=ArrayBuffer/write=] {item} to {collection}",
}
_JUMPS = {
    "break": "[=iteration/break=]", "continue": "[=iteration/continue=]", "abort": "abort these steps",
    "rethrow": "re-[=exception/throw=] the error", "nothing": "do nothing",
}  # fmt: skip
_TYPE_WORDS = {"list", "record", "string", "boolean", "number", "integer"}


def print_clause(clause: Sequence[Action]) -> str:
    """One sentence for each action."""
    sentences = []
    for action in clause:
        text = _action(action)
        if text and not isinstance(action, a.Case | a.Heading | a.Unparsed):
            first = text.index("/") + 1 if text.startswith("[=") and "/" in text.partition("=]")[0] else 0
            if isinstance(action, a.Perform) and not isinstance(action.call, x.Host):
                first = len(text)  # the case of a term is part of the model
            text = text[:first] + text[first : first + 1].upper() + text[first + 1 :]
            text += "" if text.endswith(":") else "."
        sentences.append(text)
    *others, last = list(filter(None, sentences)) or [""]
    return " ".join([*(re.sub(":$", ".", sentence) for sentence in others), last])


def print_steps(steps: Sequence[Step], depth: int = 0) -> Iterator[tuple[str, Step | None]]:
    """Each line, with the step that it shows."""
    indent = _INDENT * depth
    for step in steps:
        if isinstance(step.clause[0], a.Case):
            yield f"{indent}: {print_clause(step.clause)}", step
            if step.substeps:
                yield f"{indent}::", None
            yield from print_steps(step.substeps, depth + 1)
            continue
        yield f"{indent}1. {print_clause(step.clause)}", step
        is_switch = any(isinstance(substep.clause[0], a.Case) for substep in step.substeps)
        if is_switch:
            yield f"{indent}{_INDENT}<dl class=switch>", None
        yield from print_steps(step.substeps, depth + 1 + is_switch)
        if is_switch:
            yield f"{indent}{_INDENT}</dl>", None


def print_algorithm(algorithm: Algorithm) -> str:
    steps = [line for line, _ in print_steps(algorithm.steps, depth=1)]
    heading = ["<details open algorithm>", "  <summary>", f"    {_heading(algorithm)}", "  </summary>"]
    return "\n".join([*heading, *steps, "</details>"])


def _heading(algorithm: Algorithm) -> str:
    scope = f' for="{html.escape(algorithm.scope)}"' if algorithm.scope else ""
    title = html.escape(algorithm.title)
    names = ", ".join(f"|{parameter.name}|" for parameter in algorithm.parameters)
    if algorithm.kind == "getter":
        return f"The <dfn attribute{scope}>{title}</dfn> [=getter steps=] are:"
    if algorithm.kind != "helper":
        return f"The <dfn {algorithm.kind}{scope}>{title}({names})</dfn> {algorithm.kind} steps are:"
    aliases = f' lt="{html.escape("|".join(algorithm.aliases))}"' if algorithm.aliases else ""
    given = f" given {', '.join(map(_parameter, algorithm.parameters))}" if algorithm.parameters else ""
    return f"The <dfn{scope}{aliases}>{title}</dfn> steps{given} are:"


def _parameter(parameter: Parameter) -> str:
    kind = parameter.type if parameter.type in {*_TYPE_WORDS, ""} else print_link(parameter.type)
    return " ".join(filter(None, ["optional" * parameter.optional, kind, f"|{parameter.name}|"]))


def _then(body: Sequence[Action], word: str = ", then ") -> str:
    text = ""
    for action in body:
        if phrase := _action(action):
            joint = "; " if isinstance(action, a.If | a.Otherwise) else ", and "
            text = text.removesuffix(":") + joint * bool(text) + phrase
    return f"{word}{text}" if text else f"{word.rstrip(', ')}:"


def _action(action: Action) -> str:
    show = print_expression
    match action:
        case a.Assign(target, x.Apply("round", (value,))) if value == target:
            ties = "choosing the even integer if it lies halfway between two"
            return f"round {show(target, POSTFIX)} to the nearest integer, {ties}"
        case a.Assign(target, value, declares):
            place = show(target, POSTFIX)
            return f"let {place} be {show(value)}" if declares else f"set {place} to {show(value)}"
        case a.Change(verb, collection, item):
            return _CHANGES[verb].format(item=show(item), collection=show(collection, POSTFIX))
        case a.Reverse(collection):
            return f"reverse the order of the [=list/items=] in {show(collection, POSTFIX)}"
        case a.Insert(collection, item, index):
            place = f"{show(collection, POSTFIX)} before index {show(index, SUM)}"
            return f"[=list/insert=] {show(item, OPERAND)} into {place}"
        case a.Sort(collection):
            return f"[=list/sort=] {show(collection, POSTFIX)} in ascending order"
        case a.Dequeue(variable, queue):
            return f"[=queue/dequeue=] {show(variable)} from {show(queue, POSTFIX)}"
        case a.If(condition, body):
            return f"if {show(condition)}{_then(body)}"
        case a.Otherwise(body):
            return f"otherwise{_then(body, ', ')}"
        case a.ForEach(variables, collection, body):
            names = " → ".join(map(show, variables))
            return f"[=list/for each=] {names} in {show(collection, OPERAND)}{_then(body, ', ')}"
        case a.ForEachInstance(kind, variable, condition, body):
            return f"for each {print_link(kind)} {show(variable)} where {show(condition)}{_then(body, ', ')}"
        case a.While(condition, body):
            return f"while {show(condition)}{_then(body, ', ')}"
        case a.Switch(subject, on_type):
            return f"switch on {'the type of ' * on_type}{show(subject, OPERAND)}:"
        case a.Case(label):
            return show(label) if label else "Otherwise"
        case a.Return(value):
            return f"return {'whether ' * is_condition(value)}{show(value)}"
        case a.Throw(error):
            return f"[=exception/throw=] {show(error)}"
        case a.Assert(condition):
            return f"[=/assert=]: {show(condition)}"
        case a.Jump(kind):
            return _JUMPS[kind]
        case a.Settle(verb, promise, value):
            return f"[=/{verb}=] {show(promise, POSTFIX)} with {show(value)}"
        case a.Enqueue(timeline):
            if timeline is None:
                return "run the following steps [=in parallel=]:"
            return f"enqueue the following steps to {show(timeline, POSTFIX)}:"
        case a.AbortWhen(condition):
            return f"run these steps, but [=/abort when=] {show(condition)}:"
        case a.RunMethod(interface, method, target):
            return f"run the {print_link(f'{method}()', interface)} method steps for {show(target, POSTFIX)}"
        case a.Perform(x.Call(term, (target, x.Closure(body)))):
            steps = " and then ".join(filter(None, map(_action, body)))
            return f"{print_term(term)} with {show(target, OPERAND)} to {steps or 'run these steps:'}"
        case a.Perform(x.Call(term, arguments)):
            given = " with ".join(print_series([argument]) for argument in arguments)
            return f"run the steps to {print_term(term)} {given}".rstrip()
        case a.Perform(call):
            return show(call)
        case a.Heading(title):
            return f"*{html.escape(title, quote=False)}:*"
        case a.Substeps():
            return ""
        case a.Unparsed(digest):
            return f"(unparsed x{digest})"
        case _:
            assert_never(action)
