"""Nothing in the generator, the grammar or the review tools singles out an operator or a whole sentence."""

import ast
import re

import pytest

from tests.support import ROOT
from webnn_generator.parse.earley import english_grammar
from webnn_generator.parse.tokens import sentences, tokenise
from webnn_generator.specs import pinned_model

# Operators whose names are also words of English, mathematics or Python.
ORDINARY_WORDS = {
    "abs", "add", "cast", "ceil", "clamp", "equal", "expand", "floor", "greater", "identity", "lesser", "max",
    "min", "pow", "reverse", "sign", "slice", "split", "sqrt", "sub", "where", "div", "isnan", "notequal",
    "pad", "reciprocal",
}  # fmt: skip
MOST_WORDS_IN_A_RULE = 9
FILES = sorted(
    path
    for folder in ("generator", "grammar")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".py", ".jinja", ".lark", ".toml")
)
TOOLS = sorted(
    path
    for folder in ("engine", "search", "check", "diff", "analysis")
    for path in (ROOT / "review/webnn_spec" / folder).rglob("*.py")
)


def folded(name):
    return name.replace("_", "").lower()


def operators_named_in(text):
    """Also under an operator's Python name, and inside the name of its options."""
    names = set(map(folded, pinned_model().index.operators)) - ORDINARY_WORDS
    words = {folded(re.sub(r"^ML|Options$|SupportLimits$", "", word)) for word in re.findall(r"\w+", text)}
    return names & words


def without_docstrings(path):
    text = path.read_text("utf-8")
    if path.suffix != ".py":
        return text
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = ""
    return ast.unparse(tree)


def test_no_file_names_an_operator():
    assert len(FILES) > 50
    named = {path: operators_named_in(without_docstrings(path)) for path in FILES}
    assert {name: operators for name, operators in named.items() if operators} == {}


def test_no_review_tool_names_an_operator():
    """NumPy has many of the same names, so only strings count: a tool needs one to call or test for it."""
    operators = pinned_model().index.operators.keys() - {"identity"}
    strings = (
        (path.name, text) for path in TOOLS for text in re.findall(r'"(\w+)"', path.read_text("utf-8"))
    )
    assert len(TOOLS) > 50
    assert [
        (name, text) for name, text in strings if text in operators or re.match(r"ML\w+Options", text)
    ] == []


@pytest.mark.parametrize("text", ['if title == "gatherND":', "def conv_transpose2d():", "MLGemmOptions"])
def test_a_name_would_be_noticed(text):
    assert operators_named_in(text)


def test_no_rule_spells_out_a_sentence():
    rules = (rule for rule in english_grammar().rules if not (rule.alias or "").startswith("host__"))
    assert [
        rule for rule in rules if sum(part.is_term for part in rule.expansion) > MOST_WORDS_IN_A_RULE
    ] == []


def test_no_file_holds_a_step_of_the_spec(pin_source):
    def words(text):
        return " ".join(token.value for token in tokenise(text))

    steps = set(re.findall(r"(?m)^ *1\. (.*)", pin_source))
    long_ones = {
        " ".join(t.value for t in part)
        for step in steps
        for part in sentences(tokenise(step))
        if len(part) > 7
    }
    everything = "\n".join(words(path.read_text("utf-8").replace('"', " ")) for path in FILES)
    assert len(long_ones) > 500
    assert [step for step in long_ones if step in everything] == []
