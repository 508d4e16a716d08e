"""A defect for each static rule, and sound text that is close to one."""

from tests.review.check.samples import (
    LAYOUT,
    SHAPE,
    SOUND,
    THROW,
    replaced,
    with_helper,
    with_steps,
    without_line,
)

BROADCAST = f"the result of [=bidirectionally broadcasting=] {SHAPE} and |outputShape|"
USE = f"If |n| is 7, {THROW}"
FLOAT32 = '{{MLOperandDataType/"float32"}}'
WITH_BIAS = replaced("  MLInputOperandLayout layout", "  MLOperand bias;\n  MLInputOperandLayout layout")


def switch(**arms):
    body = "".join(
        f'            : {{{{MLInputOperandLayout/"{value}"}}}}\n            :: {step}\n'
        for value, step in arms.items()
    )
    return with_steps(f"Switch on {LAYOUT}:\n        <dl class=switch>\n{body}        </dl>")


# The text, the rule, a part of the line at fault, and a part of the message.
DEFECTS = [
    (with_steps("Ponder |depth| deeply."), "unparsed", "Ponder", "cannot read"),
    (with_steps("Add 1 to |outputShape|."), "type-mismatch", "Add 1", "ppend"),
    (replaced("1. Let |depth|", "1.Let |depth|"), "markup", "Let |depth|", "makes no step"),
    (replaced("<td>4</td>", "<td>a handful</td>"), "unparsed", "handful", ""),
    (with_steps(f"If |depth| is 1 and |width| is 2 or |height| is 3, {THROW}"), "ambiguous", "is 3", ""),
    (with_steps("If |depth| is 7, then [=iteration/break=]."), "misplaced-step", "break", "no loop"),
    (
        replaced("    1. Let |depth|", "      1. Let |depth|"),
        "misindented-step",
        "Let |depth|",
        "out of line",
    ),
    (with_steps(f"If |layout| is 7, {THROW}"), "undefined-name", "|layout| is 7", "options has a member"),
    (with_steps(USE, "Let |n| be 1."), "undefined-name", "|n| is 7", "n is read"),
    (
        with_steps("If |depth| is 8, then let |n| be 1.", "Otherwise:", f">{USE}"),
        "undefined-name",
        "|n| is 7",
        "n is read",
    ),
    (
        with_helper(
            "To <dfn>close</dfn> {{MLContext}} |context|, run these steps:",
            "If |context| is [=this=], then abort these steps.",
        ),
        "undefined-name",
        "|context| is [=this=]",
        '"this"',
    ),
    (with_steps("Let |spare| be 1."), "unused-name", "|spare|", "spare"),
    (
        with_helper("To <dfn>pick</dfn> given [=/list=] |sizes|:", "Return 1."),
        "unused-name",
        "",
        "parameter sizes",
    ),
    (with_steps("Let |depth| be 1."), "redeclared-name", "Let |depth| be 1", "step 8"),
    (with_steps(f"If |input|'s [=MLOperand/girth=] is 7, {THROW}"), "unknown-term", "girth", "not defined"),
    (
        with_steps(f"If |options|.{{{{MLSpaceToDepthOptions/mode}}}} is 7, {THROW}"),
        "unknown-member",
        "/mode",
        "no member mode",
    ),
    (
        with_steps(f"If |input|.{{{{MLOperand/[[age]]}}}} is 7, {THROW}"),
        "unknown-member",
        "[[age]]",
        "no slot",
    ),
    (with_steps(f'If {LAYOUT} is "chwn", {THROW}'), "unknown-member", "chwn", "no value"),
    (
        with_helper(
            "To <dfn>make a graph</dfn> given {{MLContext}} |context|:",
            "Let |graph| be a new {{MLGraph}}.",
            "Set |graph|.{{MLGraph/[[context]]}} to |context|.",
            "Set |graph|.{{MLGraph/[[inputDescriptors]]}} to a new [=/map=].",
            "Set |graph|.{{MLGraph/[[outputDescriptors]]}} to a new [=/map=].",
            "If |context| [=MLContext/is lost=], then set |graph|.{{MLGraph/[[isDestroyed]]}} to true.",
            "Return |graph|.",
        ),
        "unset-slot",
        "is lost",
        "[[isDestroyed]]",
    ),
    (replaced("given [=this=] and |desc|", "given |desc|"), "arity", "given |desc|", "takes 2"),
    (
        with_steps(f"If |outputShape|'s [=MLOperand/rank=] is 7, {THROW}"),
        "type-mismatch",
        "is 7",
        "MLOperand",
    ),
    (with_steps(f"If |input|'s [=list/size=] is 7, {THROW}"), "type-mismatch", "is 7", "a size needs a list"),
    (with_steps(f"If {SHAPE} is greater than 7, {THROW}"), "type-mismatch", "than 7", "needs a number"),
    (with_steps("[=list/Append=] « 1, 2 » to |outputShape|."), "type-mismatch", "« 1, 2 »", "an item"),
    (replaced("Return |output|", "Return |desc|"), "type-mismatch", "Return |desc|", "IDL's result"),
    (with_steps("Let |sizes| be « ».", "Set |sizes|[0] to 1."), "index-past-end", "|sizes|[0]", "append"),
    (
        with_steps("Let |sizes| be « 1, 2 ».", f"If |sizes|[2] is 7, {THROW}"),
        "index-past-end",
        "|[2]",
        "index 1",
    ),
    (with_steps(f"Set |outputShape| to {BROADCAST}."), "unhandled-failure", "broadcasting", "no step tests"),
    (with_steps("If |depth| is 7, then return failure."), "unhandled-failure", "return failure", "script"),
    (
        with_steps("[=MLOperandDescriptor/Check dimensions=] given |input|.{{MLOperand/[[descriptor]]}}."),
        "ignored-result",
        "Check dimensions",
        "dropped",
    ),
    (without_line("Return |output|"), "missing-return", "operator/output", "without a result"),
    (with_steps(f"If {LAYOUT} does not [=map/exist=], {THROW}"), "dead-step", "does not", "always exists"),
    (with_steps(f"If |blockSize| is  0, {THROW}"), "dead-step", "is  0", "step 4 has already"),
    (
        with_steps(f"If |input|'s [=MLOperand/dataType=] is not one of its [=/allowed data types=], {THROW}"),
        "dead-step",
        "is not one of",
        "no limit",
    ),
    (
        replaced("Return |output|.\n", "Return |output|.\n    1. Set |depth| to 1.\n"),
        "dead-step",
        "to 1.",
        "never reached",
    ),
    (
        with_steps(
            f"Set |outputShape| to a [=list/clone=] of {SHAPE}.", f"Set |outputShape|[0] to {SHAPE}[0]."
        ),
        "dead-step",
        "|outputShape|[0]",
        "already given this value",
    ),
    (with_steps("Let |n| be 1.", USE, "Set |n| to 1."), "dead-step", "Set |n|", "already given"),
    (
        with_steps("If |depth| is 8, then:", f">If |blockSize| is  0, {THROW}"),
        "dead-step",
        "is  0",
        "step 4 has already",
    ),
    (
        with_steps(
            "Let |n| be 0.",
            f"[=list/For each=] |size| of {SHAPE}:",
            ">If |n| is less than |blockSize|, then [=iteration/continue=].",
            ">Increment |n| by 1.",
        ),
        "stalled-loop",
        "continue",
        "changes n",
    ),
    (switch(nchw="Set |depth| to 1."), "incomplete-switch", "Switch", '"nhwc"'),
    (switch(nchw="Set |depth| to 1.", nhwc="Set |depth| to  1."), "copied-arm", "to  1", '"nchw"'),
    (
        replaced("given |blockSize| and |options|", "given |options|"),
        "not-wired",
        "Let |operator|",
        "blockSize",
    ),
    (without_line("[=operator/input=]"), "not-wired", "Let |operator|", "lack input"),
    (without_line("[=operator/output=]"), "not-wired", "Let |operator|", "no output"),
    (without_line("[[operator]]"), "not-wired", "Let |output|", "[[operator]]"),
    (
        replaced('the "spaceToDepth" op', 'the "reshape" op'),
        "wrong-operator-name",
        '"reshape"',
        "spaceToDepth()",
    ),
    (without_line("can not build"), "missing-check", "validating operand", '"can build"'),
    (without_line("validating operand"), "missing-check", "can not build", '"validate operand" to input'),
    (replaced("[EnforceRange] ", ""), "missing-enforce-range", "long blockSize", "blockSize"),
    (
        with_steps(f"If |input|'s [=MLOperand/dataType=] is {FLOAT32}, {THROW}"),
        "table-mismatch",
        "any data type",
        "refuse data types that the table allows for input: float32",
    ),
    (
        replaced("<td>4</td>\n    <td>4</td>", "<td>4</td>\n    <td>4 to 5</td>"),
        "table-mismatch",
        "4 to 5",
        "rank 5",
    ),
    (replaced("same as=] {{input}}", "same as=] {{filter}}"), "table-mismatch", "{{filter}}", "no other row"),
    (
        replaced(
            "its [=/allowed rank=]",
            "one of its [=/allowed ranks=] (according to [this table](#tensor-limits-conv2d))",
        ),
        "table-mismatch",
        "conv2d",
        "the table for conv2d",
    ),
    (
        replaced("MLSingleInputSupportLimits", "MLBinarySupportLimits"),
        "idl-mismatch",
        "MLBinary",
        "operand input",
    ),
    (replaced("MLSingleInputSupportLimits", "MLSplitSupportLimits"), "idl-mismatch", "MLSplit", "one output"),
    (replaced("MLSingleInputSupportLimits", "MLPreluSupportLimits"), "idl-mismatch", "MLPrelu", "one output"),
    (without_line("MLSingleInputSupportLimits"), "idl-mismatch", "MLOperand spaceToDepth", "no member"),
    (SOUND.replace("|blockSize|", "|side|"), "idl-mismatch", "", "heading"),
    (SOUND[: SOUND.index("<details")], "idl-mismatch", "MLOperand spaceToDepth", "no steps"),
    (f"{SOUND}\nSee {{{{MLSpaceToDepthOptions/mode}}}}.\n", "prose-mismatch", "See", "mode"),
    *(
        (f"{SOUND}\nSee {{{{{link}}}}}.\nAlso {{{{{link}}}}}.\n", "prose-mismatch", "See", says)
        for link, says in {
            "MLOperandd": "did you mean MLOperand?",
            "MLGone/size": "MLGone, which is not defined",
            "MLGraphBuilder/depthToSpace()": "depthToSpace",
            "MLGraphBuilder/spaceToDepth(input, side, options)": "argument side",
            "MLGraphBuilder/spaceToDepth(input, blockSize, options)/inputs|input": "did you mean input?",
            "MLOperand/[[age]]": "age",
            'MLOperandDataType/"int3"': "int3",
            "InvalidStateErorr": "did you mean InvalidStateError?",
        }.items()
    ),
    (replaced("{{InvalidStateError}}", "{{InvalidStatError}}"), "unknown-exception", "StatE", "did you mean"),
    (
        replaced("<tr>\n    <td>", "<tr><td>{{input}}<td>any<td>any<td>4<td>4\n  <tr> <td>"),
        "defined-twice",
        "<tr> <td>",
        "row",
    ),
    (
        SOUND + '<div dfn-for="MLGraphBuilder/spaceToDepth(input, blockSize, options)" dfn-type=argument>\n'
        "    - <dfn>options</dfn>: an optional {{MLGemmOptions}}.\n</div>\n",
        "prose-mismatch",
        "MLGemmOptions",
        "MLSpaceToDepthOptions",
    ),
]

SOUND_FORMS = {
    "as it is": SOUND,
    "foreign links": f"{SOUND}\nSee {{{{GPUDevice}}}}, {{{{Float32Array}}}} and {{{{RangeError}}}}.\n",
    "set in both branches": with_steps(
        "If |depth| is 8, then let |n| be 1.", "Otherwise, let |n| be 2.", USE
    ),
    "failure is tested": with_steps(
        f"Set |outputShape| to {BROADCAST}.", f">If that returns failure, {THROW}"
    ),
    "set again after a loop may have changed it": with_steps(
        "Let |n| be 1.",
        f"[=list/For each=] |size| of {SHAPE}:",
        ">Set |n| to 1.",
        ">Increment |n| by |size|.",
        USE,
    ),
    "tested again after a new value": with_steps(
        "Set |blockSize| to |depth| - 4.", f"If |blockSize| is 0, {THROW}"
    ),
    "tested again after a change": with_steps(
        "Set |blockSize| to |blockSize| - 1.", f"If |blockSize| is 0, {THROW}"
    ),
    "tested again in a loop that changes it": with_steps(
        f"[=list/For each=] |size| of {SHAPE}:",
        f">If |blockSize| is 0, {THROW}",
        ">Set |blockSize| to |blockSize| - |size|.",
    ),
    "tested before in one branch only": with_steps(
        "If |height| is 2, then:", f">If |width| is 7, {THROW}", f"If |width| is 7, {THROW}"
    ),
    "a copy taken before a change": with_steps(
        "Let |n| be |width|.", "Set |width| to 1.", f"If |width| is 7, {THROW}", USE
    ),
    "a continue that depends on the item": with_steps(
        "Let |n| be 0.",
        f"[=list/For each=] |size| of {SHAPE}:",
        ">If |n| is less than |size|, then [=iteration/continue=].",
        ">Increment |n| by 1.",
    ),
    "an argument given under another name": replaced(
        "given |blockSize| and", "given |side| and", with_steps("Let |side| be |blockSize|.")
    ),
}
