"""Operators that WebNN lacks, written as its editors write. `CALLS` says what each should do."""

import re

from tests.generator.support import algorithm, expanded

FLOATS = '{{MLOperandDataType/"float32"}}, {{MLOperandDataType/"float16"}}'
ANY_TYPE, ANY_RANK = "[=/any data type|any=]", "[=/any rank|N=]"
SAME_TYPE = "[=/same type as|same as=] {{input}}"
SAME_RANK = "[=/same rank as|same as=] {{input}}"
COUNT = "[EnforceRange] unsigned long"
LIMITS = """
    1. If |input|'s TYPE is not one of its [=/allowed data types=] TABLE, then THROW.
    1. If |input|'s RANK is not one of its [=/allowed ranks=] TABLE, then THROW.
"""
ONE_OUTPUT = """
    1. Let |desc| be the result of [=creating an MLOperandDescriptor=] given |input|'s TYPE and |shape|.
    1. *Make graph connections:*
        1. Let |output| be the result of [=creating an MLOperand=] given [=this=] and |desc|.
        1. Let |operator| be an [=operator=] for the "NAME" operation, given |options|.
        1. Set |output|.{{MLOperand/[[operator]]}} to |operator|.
        1. Set |operator|'s [=operator/input=] to |input|.
        1. Set |operator|'s [=operator/output=] to |output|.
    1. Return |output|.
"""


def operator(signature, steps, *, members="", rows=None, more="", ending=ONE_OUTPUT):
    """The section for one operator. In `steps`, |options|.name stands for the link to a member."""
    returns, name, arguments = re.fullmatch(r"(\S+) (\w+)\((.*)\)", signature).groups()
    options = f"ML{name.title()}Options"
    variables = ", ".join(f"|{word}|" for word in [*re.findall(r"(\w+)(?:,|$)", arguments), "options"])
    cells = (rows or {"input": (ANY_TYPE, ANY_RANK)}).items()
    body = expanded(steps) + expanded(ending).replace("NAME", name).lstrip("\n")
    body = re.sub(r"\|options\|\.(\w+)", rf"|options|.{{{{{options}/\1}}}}", body)
    return "\n".join([
        f"### {name} ### {{#api-mlgraphbuilder-{name.lower()}}}",
        f"<script type=idl>\ndictionary {options} : MLOperatorOptions {{ {members} }};",
        "partial interface MLGraphBuilder {",
        f"  {returns} {name}({arguments}, optional {options} options = {{}});\n}};\n</script>",
        f"<table id=limits-{name}><caption>Tensor limits for {{{{MLGraphBuilder/{name}()}}}}</caption>",
        "<tr><th>operand<th>[=/allowed data types=]<th>[=/allowed ranks=]",
        *(f"<tr><td>{{{{{row}}}}}<td>{types}<td>{ranks}" for row, (types, ranks) in cells),
        "</table>",
        more,
        algorithm(
            f"The <dfn method for=MLGraphBuilder>{name}({variables})</dfn> method steps are:",
            body.replace("#limits)", f"#limits-{name})"),
        ),
    ])  # fmt: skip


SECTIONS = [
    operator(
        f"MLOperand depthToSpace(MLOperand input, {COUNT} block)",
        LIMITS
        + """
    1. If |block| is less than 1, then THROW.
    1. Switch on |options|.layout:
        <dl class=switch>
            : {{MLInputOperandLayout/"nchw"}}
            :: Let « |n|, |c|, |h|, |w| » be |input|'s SHAPE.
            : {{MLInputOperandLayout/"nhwc"}}
            :: Let « |n|, |h|, |w|, |c| » be |input|'s SHAPE.
        </dl>
    1. If |c| is not evenly divisible by |block|<sup>2</sup>, then THROW.
    1. Divide |c| by the square of |block|.
    1. Set |h| and |w| to |h| * |block| and |w| * |block|, respectively.
    1. Let |shape| be « |n|, |c|, |h|, |w| » if |options|.layout is "nchw", or « |n|, |h|, |w|, |c| »
        otherwise.
    """,
        members='MLInputOperandLayout layout = "nchw";',
        rows={"input": (FLOATS, "4")},
    ),
    operator(
        "MLOperand dropOnes(MLOperand input)",
        """
    1. Let |shape| be a [=list/clone=] of the SHAPE of |input|.
    1. If |options|.axes does not [=map/exist=], then [=list/remove=] all items equal to 1 from |shape|.
    1. Otherwise:
        1. If there are duplicate values in |options|.axes, then THROW.
        1. [=list/For each=] |axis| of |options|.axes, in descending order:
            1. If |axis| is at least |input|'s RANK or |shape|[|axis|] is not 1, then THROW.
            1. [=list/Remove=] |shape|[|axis|].
    """,
        members=f"sequence<{COUNT}> axes;",
    ),
    operator(
        f"MLOperand addOnes(MLOperand input, sequence<{COUNT}> axes)",
        """
    1. If |axes| [=list/is empty=] or contains duplicates, then THROW.
    1. If the largest [=list/item=] in |axes| is not less than |input|'s RANK + |axes|'s SIZE, then THROW.
    1. Let |shape| be a copy of |input|'s SHAPE.
    1. Let |sorted| be a [=list/clone=] of |axes|.
    1. [=list/Sort=] |sorted| in ascending order.
    1. [=list/For each=] |axis| of |sorted|, [=list/insert=] 1 into |shape| before |axis|.
    """,
    ),
    operator(
        "MLOperand toMatrix(MLOperand input, long axis)",
        """
    1. Let |rank| be the RANK of |input|.
    1. If |axis| is not in RANGE -|rank| to |rank|, inclusive, then THROW.
    1. If |axis| is negative, then add |rank| to it.
    1. Let |rows| be the product of the first |axis| [=list/items=] of |input|'s SHAPE.
    1. Let |columns| be the product of the last |rank| - |axis| [=list/items=] of |input|'s SHAPE.
    1. Let |shape| be the [=/list=] « |rows|, |columns| ».
    """,
    ),
    operator(
        f"sequence<MLOperand> topK(MLOperand input, {COUNT} k)",
        LIMITS
        + """
    1. Let |axis| be |options|.axis if it [=map/exists=], or |input|'s RANK - 1 otherwise.
    1. If it is greater than or equal to |input|'s RANK, then THROW.
    1. If |k| is 0 or greater than |input|'s SHAPE[|axis|], then THROW.
    1. Let |shape| be a [=list/clone=] of |input|'s SHAPE.
    1. Replace |shape|[|axis|] with |k|.
    1. Let |outputs| be a new [=/list=].
    1. Let |operator| be an [=operator=] for the "topK" operation, given |k| and |options|.
    1. [=list/For each=] |type| of « |input|'s TYPE, {{MLOperandDataType/"int32"}} »:
        1. Let |desc| be the result of [=creating an MLOperandDescriptor=] given |type| and |shape|.
        1. [=list/Append=] the result of [=creating an MLOperand=] given [=this=] and |desc| to |outputs|.
        1. Set |outputs|'s last item.{{MLOperand/[[operator]]}} to |operator|.
    1. Set |operator|'s [=operator/input=] to |input|.
    1. Set |operator|'s [=operator/outputs=] to |outputs|[0] and |outputs|[1].
    1. Return |outputs|.
    """,
        members=f"{COUNT} axis;",
        rows={"input": (FLOATS, f"1 to {ANY_RANK}")},
        ending="",
    ),
    operator(
        f"MLOperand pile(sequence<MLOperand> inputs, {COUNT} axis)",
        """
    1. If |inputs| [=list/is empty=], then THROW.
    1. If [=MLGraphBuilder/validating operand=] with [=this=] and any of |inputs| returns false, then THROW.
    1. Let |input| be the first [=list/item=] of |inputs|.
    1. [=list/For each=] |other| of |inputs|:
        1. If its TYPE is not one of its [=/allowed data types=] TABLE, then THROW.
        1. If |other| and |input| do not have the same TYPE, then THROW.
        1. If the shapes of |other| and |input| differ, then THROW.
    1. If |axis| exceeds |input|'s RANK, then THROW.
    1. Let |shape| be the [=list/slice=] of |input|'s SHAPE to |axis|.
    1. [=list/Append=] the number of [=list/items=] in |inputs| to |shape|.
    1. [=list/Extend=] |shape| with the [=list/slice=] of |input|'s SHAPE from |axis|.
    """,
        rows={"inputs": (FLOATS, ANY_RANK)},
    ),
    operator(
        f"MLOperand groupNorm(MLOperand input, {COUNT} groups)",
        LIMITS
        + """
    1. If [=MLGraphBuilder/validating operand=] with [=this=] and any of |input| and |options|.scale
        (if present) returns false, then THROW.
    1. Let |channels| be the second [=list/item=] of |input|'s SHAPE.
    1. If |groups| is 0, or if |channels| is not a multiple of |groups|, then THROW.
    1. If |options|.momentum is not between 0 and 1, inclusive, then THROW.
    1. If |options|.scale [=map/exists=]:
        1. If its TYPE is not one of its [=/allowed data types=] TABLE, then THROW.
        1. If its RANK is not its [=/allowed rank=], then THROW.
        1. If its SHAPE[0] is not |channels| and its SHAPE[0] is not |groups|, then THROW.
    1. Let |shape| be |input|'s SHAPE.
    """,
        members="MLOperand scale; double momentum = 0.5;",
        rows={"input": (FLOATS, f"2 to {ANY_RANK}"), "scale": (SAME_TYPE, "1")},
    ),
    operator(
        f"MLOperand windows(MLOperand input, sequence<{COUNT}> sizes)",
        """
    1. Let |strides| be |options|.strides [=map/with default=] (a [=/list=] of |sizes|'s SIZE ones).
    1. If |sizes|'s SIZE, |strides|'s SIZE and |input|'s RANK are not all equal, then THROW.
    1. If any [=list/item=] of |sizes| or |strides| is 0, then THROW.
    1. If any [=list/item=] of |sizes| exceeds the corresponding dimension of |input|'s SHAPE, then THROW.
    1. Let |counts| be an empty [=/list=].
    1. [=list/For each=] |size| at index |i| of |input|'s SHAPE:
        1. Let |count| be the result of [=counting windows=] given |size|, |sizes|[|i|] and |strides|[|i|];
            if that returns failure, THROW.
        1. [=list/Append=] |count| to |counts|.
    1. Let |shape| be |counts| followed by |sizes|.
    """,
        members=f"sequence<{COUNT}> strides;",
        more=algorithm(
            "To <dfn>count windows</dfn> given integers |length|, |window| and |stride|, run these steps:",
            """
            1. Return failure unless |stride| is at most |length|.
            1. Return 1 plus the floor of (|length| - |window|) / |stride|.
            """,
        ),
    ),
    operator(
        "MLOperand kron(MLOperand input, MLOperand other)",
        """
    1. If the TYPE of either |input| or |other| is not one of its [=/allowed data types=] TABLE, then THROW.
    1. If |other|'s RANK does not match that of |input|, then THROW.
    1. Let |shape| be « ».
    1. Let |i| be 0.
    1. [=iteration/While=] |i| is less than |input|'s RANK:
        1. [=list/Append=] the product of |input|'s SHAPE[|i|] and |other|'s SHAPE[|i|] to |shape|.
        1. Increment |i|.
    1. If |options|.flip is true and |shape| has at least 2 items, then swap the last item of |shape| and
        the second-to-last item of |shape|.
    """,
        members="boolean flip = false;",
        rows={"input": (FLOATS, ANY_RANK), "other": (SAME_TYPE, SAME_RANK)},
    ),
]

# An operand is a tuple: its shape, after its data type if that is not float32. None is a TypeError.
CALLS = [
    ("depthToSpace", [(1, 8, 2, 3), 2], [1, 2, 4, 6]),
    ("depthToSpace", [(1, 2, 3, 8), 2, {"layout": "nhwc"}], [1, 4, 6, 2]),
    ("depthToSpace", [(1, 6, 2, 3), 2], None),
    ("depthToSpace", [(8, 2, 3), 2], None),
    ("depthToSpace", [("int32", 1, 8, 2, 3), 2], None),
    ("dropOnes", [(1, 3, 1, 2)], [3, 2]),
    ("dropOnes", [(1, 3, 1, 1), {"axes": [0, 2]}], [3, 1]),
    ("dropOnes", [(1, 3), {"axes": [1]}], None),
    ("dropOnes", [(1, 3), {"axes": [0, 0]}], None),
    ("addOnes", [(2, 3), [3, 0]], [1, 2, 3, 1]),
    ("addOnes", [(2, 3), [3]], None),
    ("addOnes", [(2, 3), []], None),
    ("toMatrix", [(2, 3, 4), -1], [6, 4]),
    ("toMatrix", [(2, 3, 4), 0], [1, 24]),
    ("toMatrix", [(2, 3, 4), 4], None),
    ("topK", [(4, 5), 2], [4, 2]),
    ("topK", [(4, 5), 2, {"axis": 0}], [2, 5]),
    ("topK", [(4, 5), 5, {"axis": 0}], None),
    ("topK", [(4, 5), 1, {"axis": 2}], None),
    ("topK", [(), 1], None),
    ("pile", [[(2, 3), (2, 3), (2, 3), (2, 3)], 1], [2, 4, 3]),
    ("pile", [[(2, 3), (2, 4)], 0], None),
    ("pile", [[(2,), ("float16", 2)], 0], None),
    ("pile", [[("int8", 2)], 0], None),
    ("groupNorm", [(1, 6, 2), 3, {"scale": (3,), "momentum": 0.25}], [1, 6, 2]),
    ("groupNorm", [(1, 6, 2), 3, {"scale": (2,)}], None),
    ("groupNorm", [(1, 6, 2), 3, {"scale": ("float16", 3)}], None),
    ("groupNorm", [(1, 6, 2), 3, {"momentum": 1.5}], None),
    ("groupNorm", [(1, 6, 2), 4], None),
    ("windows", [(5, 6), [2, 3]], [4, 4, 2, 3]),
    ("windows", [(5, 6), [2, 3], {"strides": [2, 3]}], [2, 2, 2, 3]),
    ("windows", [(5, 6), [2, 3], {"strides": [6, 3]}], None),
    ("windows", [(5, 6), [2, 3], {"strides": [1, 0]}], None),
    ("windows", [(5, 6), [6, 3]], None),
    ("windows", [(5, 6), [2]], None),
    ("kron", [(2, 3), (4, 5)], [8, 15]),
    ("kron", [(2, 3), (4, 5), {"flip": True}], [15, 8]),
    ("kron", [(2, 3), (4,)], None),
    ("kron", [(2,), ("float16", 4)], None),
]
