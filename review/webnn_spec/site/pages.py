"""The pages that are generated from a spec."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from webnn_spec.analysis import evidence
from webnn_spec.analysis.coverage.measures import Tally
from webnn_spec.check.finding import Finding
from webnn_spec.check.identity import identify
from webnn_spec.check.known import ERRATUM, listed_findings
from webnn_spec.check.report import Report
from webnn_spec.compare import formats
from webnn_spec.engine.cases import Case
from webnn_spec.playground.links import fragment
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.site import markup
from webnn_spec.site.facts import Facts
from webnn_spec.site.signatures import python_api


@dataclass(frozen=True)
class Results:
    """What has been found by running a spec. The mappings are by operator."""

    report: Report
    examples: Mapping[str, Case]
    coverage: Mapping[str, Tally]


def generated_pages(facts: Facts, results: Results, *, has_playground: bool) -> dict[str, str]:
    """Markdown, by its path in the manual's folder."""
    environment = _environment()
    shared = {"facts": facts, "link": fragment, "has_playground": has_playground, **vars(results)}

    def page(template: str, **more: Any) -> str:
        return environment.get_template(f"{template}.md.jinja").render(shared | more)

    known = [finding for finding in results.report.known if finding.rule != ERRATUM]
    reasons = {listed.identity: listed.reason for listed in listed_findings()}

    def reason_for(finding: Finding) -> str:
        return reasons.get(identify(results.report.spec, finding), "")

    return {
        "operators/index.md": page("operators"),
        **{f"operators/{facts.page_of(name)}.md": page("operator", name=name) for name in facts.operators},
        "reference/helpers.md": page("algorithms", are_helpers=True),
        "reference/members.md": page("algorithms", are_helpers=False),
        "reference/errata.md": page("errata"),
        "reference/findings.md": page("findings", known=known, reason_for=reason_for),
        "reference/disagreements.md": page("disagreements", evidence=evidence, entry_facts=formats.facts),
        "reference/python-api.md": page("python-api", python_api=python_api(facts.layout)),
    }


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("webnn_spec.site_files"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    filters = (markup.docstring, markup.highlighted, markup.literal, markup.prose, markup.ranks)
    environment.filters.update({f.__name__: f for f in (*filters, as_javascript, call_text)})
    return environment
