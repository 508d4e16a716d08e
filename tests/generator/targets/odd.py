"""A proposal whose operators use what the pin's do not."""

from tests.generator.support import algorithm, expanded

_END = """
1. Let |desc| be the result of [=creating an MLOperandDescriptor=] given |input|'s TYPE and |shape|.
1. Let |output| be the result of [=creating an MLOperand=] given [=this=] and |desc|.
1. Return |output|.
"""
_CLONE = "1. Let |shape| be a [=list/clone=] of |input|'s SHAPE.\n"
_DECLARATIONS = """
enum MLOddMode { "a-b", "self", "a b", "*/ \\\\ {} ?" };
dictionary MLOddOptions : MLOperatorOptions {
  MLOddMode type = "self";
  [Clamp] octet small = 3;
  long signed = -1;
  unsigned long long large = 0;
  float ratio = 0.1;
  DOMString text = "it's";
  sequence<sequence<long>> rows;
  sequence<MLOperand> others;
  (boolean or MLOddMode or sequence<double>) either = false;
};
dictionary MLOddResult { required MLOperand first; MLOperand second; };
dictionary MLOpenOptions { long? nullable; };
"""
_HELPERS = [
    algorithm(
        "To <dfn>count down</dfn> given integer |n|, run these steps:",
        "1. If |n| is 0, then return 1.\n1. Return 1 + the result of [=count down=] given |n| - 1.",
    ),
    algorithm(
        "To <dfn>grow</dfn> given [=/list=] |items|, run these steps:", "1. [=list/Append=] 2 to |items|."
    ),
]
OPTION = "|options|.{{{{MLOddOptions/{}}}}}".format

# Each operator's arguments between `input` and `options`, and the steps that make `shape`.
COPYING = {
    "huge": (
        "[EnforceRange] unsigned long n",
        f"""{_CLONE}1. Let |big| be |n| * |n| * |n| * |n| * |n| * |n| + {OPTION("large")}.
1. If |big| / 7 is greater than 100000000000000000000000 * {OPTION("ratio")}, then THROW.
1. [=list/Append=] |big| % 5 + 1 to |shape|.""",
    ),
    "signs": (
        "long n",
        f"""{_CLONE}1. [=list/Append=] |n| % 3 + floor({OPTION("signed")} / 2) + {OPTION("small")} to |shape|.
1. If |shape|[|n|] is 2, then [=exception/throw=] a "{{{{DataError}}}}" {{{{DOMException}}}}.""",
    ),
    "texts": (
        'optional DOMString name = "x"',
        f"""{_CLONE}1. If |name| is {OPTION("text")}, then THROW.
1. If {OPTION("type")} is not {{{{MLOddMode/"self"}}}}, then THROW.
1. If {OPTION("either")} is not false, then THROW.""",
    ),
    "nested": (
        "optional sequence<long> given",
        f"""{_CLONE}1. If |given| is given, then [=list/extend=] |shape| with |given|.
1. If {OPTION("rows")} [=map/exists=], then [=list/extend=] |shape| with {OPTION("rows")}[0].
1. If {OPTION("others")} [=map/exists=] and {OPTION("others")}[0]'s RANK is 1, then THROW.""",
    ),
    "maps": (
        "boolean flag",
        f"""{_CLONE}1. Let |seen| be a new [=ordered map=].
1. [=list/For each=] |size| of |shape|:
    1. If |seen|[|size|] [=map/exists=], then THROW.
    1. [=map/Set=] |seen|[|size|] to |size| + 1.
1. If |flag| is true, then let |extra| be |seen|[2].
1. [=map/For each=] |key| → |value| of |seen|:
    1. [=list/Append=] |value| - |key| + |extra| to |shape|.""",
    ),
    "listed": (
        "long n",
        f"""{_CLONE}1. Let |copy| be the result of [=copying an MLOperand=] given |input|.
1. [=list/For each=] |operand| of « |input|, |copy| »:
    1. If |operand| is |copy|, then [=list/append=] |n| to |shape|.
    1. If |shape|[|n|] is |operand|'s RANK, then THROW.""",
    ),
    "delete": (
        "unsigned long loop",
        f"""{_CLONE}1. Let |match| be |loop|.
1. Let |range| be 0.
1. Let |größe| be 1.
1. While |match| is greater than 100, set |größe| to |größe| * 3.
1. [=list/Append=] |größe| + |range| to |shape|.""",
    ),
}
SHARING = {
    "aliased": ("long n", "1. Let |shape| be |input|'s SHAPE.\n1. [=list/Append=] |n| to |shape|.\n"
                          "1. If |input|'s RANK is 3, then THROW."),
    "grown": ("long n", f"{_CLONE}1. [=Grow=] given |shape|."),
    "recursive": ("long n", f"{_CLONE}1. [=list/Append=] the result of [=count down=] given |n| to |shape|."),
}  # fmt: skip
INEXPRESSIBLE = {
    "same": ("MLOperand other", f"{_CLONE}1. If |input| is |other|, then THROW."),
    "named": ("long n", f'{_CLONE}1. If |n| is 1 and |input|.{{{{MLOperand/[[name]]}}}} is "x", then THROW.'),
    "open": ("MLOpenOptions more", _CLONE),
}


def proposal_text(operators):
    signatures, steps = "", []
    for name, (argument, own) in operators.items():
        signatures += (
            f"MLOperand {name}(MLOperand input, {argument}, optional MLOddOptions options = {{}});\n"
        )
        parameter = argument.partition(" = ")[0].split()[-1]
        heading = f"The <dfn method for=MLGraphBuilder>{name}(|input|, |{parameter}|, |options|)</dfn>"
        steps.append(algorithm(f"{heading} method steps are:", expanded(own).rstrip() + _END))
    idl = f"<script type=idl>{_DECLARATIONS}partial interface MLGraphBuilder {{\n{signatures}}};\n</script>"
    return "\n".join(["### Odd ### {#api-odd}", idl, *_HELPERS, *steps])
