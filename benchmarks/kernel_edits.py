"""One-place changes to the kernels' source: the mistakes that an implementation could make in its values."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from webnn_runtime import kernels

FOLDER = Path(kernels.__file__).parent
# These refuse arguments and manage memory. They compute no value.
_NO_VALUES = ("__init__", "arguments", "constants", "memory")
_REFUSING = ("require_", "_require_", "result_shape", "broadcast_shape")

_OPERATORS = {
    ast.Add: [ast.Sub], ast.Sub: [ast.Add], ast.Mult: [ast.Add, ast.Div], ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mult], ast.Mod: [ast.FloorDiv], ast.Pow: [ast.Mult], ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd], ast.And: [ast.Or], ast.Or: [ast.And], ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt], ast.Gt: [ast.GtE, ast.LtE], ast.GtE: [ast.Gt, ast.Lt], ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}  # fmt: skip
_ALIKE = [
    "maximum minimum", "max min", "argmax argmin", "floor ceil rint trunc", "sin cos tan", "exp expm1",
    "log log1p", "add subtract", "multiply divide", "greater greater_equal", "less less_equal",
    "logical_and logical_or logical_xor", "isnan isinf", "abs negative", "sqrt square", "sum mean", "any all",
    "lowest highest", "stride dilation", "before after", "start stop", "zeros ones", "equal not_equal",
]  # fmt: skip


@dataclass(frozen=True)
class Edit:
    """`old` is the node of `module` that `new` replaces. Its statement has the lines `lines`."""

    module: str
    function: str
    lines: range
    old: ast.AST
    new: ast.AST

    def source(self) -> str:
        lines = (FOLDER / f"{self.module}.py").read_bytes().splitlines(keepends=True)
        before = b"".join(lines[: self.old.lineno - 1]) + lines[self.old.lineno - 1][: self.old.col_offset]
        after = lines[self.old.end_lineno - 1][self.old.end_col_offset :] + b"".join(
            lines[self.old.end_lineno :]
        )
        text = ast.unparse(self.new)
        return before.decode() + (f"({text})" if isinstance(self.new, ast.expr) else text) + after.decode()

    @property
    def change(self) -> str:
        return f"{ast.unparse(self.old)} → {ast.unparse(self.new)}"

    def __str__(self) -> str:
        return f"{self.module}.py:{self.old.lineno} {self.function}: {self.change}"


def all_edits() -> list[Edit]:
    return [
        edit
        for path in sorted(FOLDER.glob("*.py"))
        if path.stem not in _NO_VALUES
        for edit in _edits_in(ast.parse(path.read_bytes()), path.stem, "", range(0))
    ]


def _edits_in(node: ast.AST, module: str, function: str, lines: range) -> Iterator[Edit]:
    if isinstance(node, ast.FunctionDef):
        function = node.name
    if _only_refuses(node):
        return
    if isinstance(node, ast.stmt):
        lines = range(node.lineno, node.end_lineno + 1)
    yield from (Edit(module, function, lines, node, new) for new in _replacements(node, bool(function)))
    if isinstance(node, ast.If | ast.IfExp):
        yield from (Edit(module, function, lines, node.test, ast.Constant(value)) for value in (True, False))
    for name, value in ast.iter_fields(node):
        if name not in ("annotation", "returns", "decorator_list") and not isinstance(value, ast.arguments):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not _is_least(child):
                    yield from _edits_in(child, module, function, lines)


def _only_refuses(node: ast.AST) -> bool:
    """The steps refuse such a call first, so no case reaches a kernel's refusal."""
    match node:
        case ast.Raise() | ast.If(body=[ast.Raise()]) | ast.Expr(ast.Constant()) | ast.JoinedStr():
            return True
        case ast.FunctionDef(name) | ast.Expr(ast.Call(ast.Name(name))):
            return name.startswith(_REFUSING)
    return False


def _is_least(node: ast.AST) -> bool:
    """The bound below which `integers` refuses. That of `optional_integers` is also a default."""
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "integers"


def _replacements(node: ast.AST, in_function: bool) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left, operator, right):
            yield from (ast.BinOp(left, other(), right) for other in _OPERATORS.get(type(operator), ()))
            if isinstance(operator, ast.Add | ast.Sub | ast.Mult | ast.Div):
                yield left
        case ast.BoolOp(operator, values):
            yield ast.BoolOp(_OPERATORS[type(operator)][0](), values)
        case ast.Compare(left, [operator], rights):
            yield from (ast.Compare(left, [other()], rights) for other in _OPERATORS.get(type(operator), ()))
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + step) for step in (1, -1))
        case ast.Attribute(owner, name, ast.Load()):
            for names in map(str.split, _ALIKE):
                yield from (ast.Attribute(owner, other) for other in names if name in names and other != name)
        case ast.AugAssign(target, operator, value):
            yield from (ast.AugAssign(target, other(), value) for other in _OPERATORS.get(type(operator), ()))
            yield ast.Pass()
        case ast.Expr() | ast.Assign([ast.Subscript()]) if in_function:
            yield ast.Pass()
        case ast.Tuple([first, second], ast.Load()) if not isinstance(
            first, ast.Slice | ast.Constant
        ) and not isinstance(second, ast.Slice):
            yield ast.Tuple([second, first])
