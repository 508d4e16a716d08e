"""What has changed since another report. Its witnesses run again, since messages vary with versions."""

from collections.abc import Sequence
from typing import Any

from webnn_spec.compare.comparison import Comparison
from webnn_spec.compare.questions import operation_of
from webnn_spec.compare.report import variants_of


def changes_since(comparison: Comparison, base: dict[str, Any], only: Sequence[str] = ()) -> dict[str, Any]:
    """A report whose `disagreements` are new, and whose `gone` are those of `base` that are no more."""
    new, gone = list(comparison.findings), []
    for entry in base["disagreements"]:
        ended = []
        for variant in variants_of(entry):
            if only and operation_of(variant["witness"]) not in only:
                continue
            now = comparison.recheck(variant["witness"])
            if now and now.answer.kind != entry["kind"]:
                ended.append(variant | {"operation": now.operation, "now": now.answer.kind})
            elif now:
                # A witness from the site's page is not shrunk, and stands for all with its symptom.
                new = [
                    finding
                    for finding in new
                    if (finding.shrunk.operation, finding.shrunk.symptom) != (now.operation, now.symptom)
                    or ("traits" in variant and finding.shrunk.traits != now.traits)
                ]
        if ended:
            operations = list(dict.fromkeys(variant["operation"] for variant in ended))
            kept = {key: ended[0][key] for key in ("message", "witness", "now")}
            gone.append({"operations": operations, "kind": entry["kind"], **kept})
    return comparison.report(new) | {"base": base["implementation"], "gone": gone}
