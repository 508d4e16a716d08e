"""The severity and the theme of each rule's findings."""

from webnn_generator.ratings import Rating, Severity, Theme

_RULES = {
    (Severity.MAJOR, Theme.BUILDING): "exponential-work",
    (Severity.MAJOR, Theme.RESULTS): (
        "wrong-shape wrong-type wrong-values changes-argument copied-arm stalled-loop"
    ),
    (Severity.MAJOR, Theme.UNDEFINED): (
        "erratum returned-defect stuck unparsed ambiguous misplaced-step undefined-name unknown-term "
        "unknown-member arity type-mismatch index-past-end missing-return incomplete-switch"
    ),
    (Severity.MAJOR, Theme.REFUSALS): "rejects-valid",
    (Severity.MAJOR, Theme.WIRING): "not-wired not-recorded wrong-operator-name",
    (Severity.MAJOR, Theme.LIFE_CYCLE): "unset-slot never-settles",
    (Severity.MINOR, Theme.LIFE_CYCLE): "closed-builder unusable-object",
    (Severity.MINOR, Theme.VALIDATION): (
        "not-computable missing-check missing-enforce-range foreign-operand invalid-descriptor "
        "unhandled-failure ignored-result unknown-exception"
    ),
    (Severity.MINOR, Theme.OUTPUT_SIZE): "invalid-output",
    (Severity.MAJOR, Theme.DECLARATIONS): "defined-twice",
    (Severity.MINOR, Theme.DECLARATIONS): "table-mismatch beyond-table idl-mismatch",
    (Severity.EDITORIAL, Theme.EMULATIONS): "emulation-throws emulation-differs",
    (Severity.EDITORIAL, Theme.EXAMPLES): "example-throws example-differs script-syntax script-limit",
    (Severity.EDITORIAL, Theme.WORDING): "misindented-step redeclared-name",
    (Severity.MINOR, Theme.WORDING): "markup",
    (Severity.EDITORIAL, Theme.DOCUMENTATION): "prose-mismatch undescribed",
    (Severity.EDITORIAL, Theme.DEAD_STEPS): "dead-step unused-name",
}  # fmt: skip
RATINGS = {rule: Rating(*rating) for rating, rules in _RULES.items() for rule in rules.split()}
