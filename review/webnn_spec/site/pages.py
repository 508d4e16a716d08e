"""The pages that are generated from a spec."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from inspect import cleandoc
from itertools import groupby
from operator import attrgetter
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from webnn_generator.errata.erratum import editorial_errata
from webnn_generator.ratings import Theme
from webnn_spec.analysis import evidence
from webnn_spec.analysis.coverage.measures import Tally
from webnn_spec.check.families import rules_by_family
from webnn_spec.check.report import Report
from webnn_spec.compare import formats
from webnn_spec.engine.cases import Case
from webnn_spec.patching.evidence import difference_of_words
from webnn_spec.playground.assets import SITE_FILES
from webnn_spec.playground.examples import call_code
from webnn_spec.playground.links import fragment
from webnn_spec.rendering.javascript import as_javascript, call_text
from webnn_spec.rendering.progress import with_progress
from webnn_spec.site import markup
from webnn_spec.site.defects import Defects
from webnn_spec.site.facts import Facts
from webnn_spec.site.open_values import open_values
from webnn_spec.site.signatures import python_api


@dataclass(frozen=True)
class Results:
    """What has been found by running a spec. The mappings are by operator; `proofs` has JSON."""

    report: Report
    examples: Mapping[str, Case]
    coverage: Mapping[str, Tally]
    proofs: Mapping[str, Any]
    only: Sequence[str] = ()


def generated_pages(facts: Facts, results: Results, *, has_playground: bool) -> dict[str, str]:
    """Markdown, by its path in the manual's folder."""
    environment = _environment()
    shared = {
        "facts": facts,
        "defects": Defects(facts, results.report),
        "summaries": summaries(),
        "shapes": {name: words for words, names in _stored("shapes").items() for name in names.split()},
        "editorial": editorial_errata(),
        "evidence": evidence,
        "entry_facts": formats.facts,
        "link": fragment,
        "has_playground": has_playground,
        "root": "../../",
        **vars(results),
    }

    introduction, _, _ = (SITE_FILES / "docs/defects.md").read_text("utf-8").partition("<!--")

    families = rules_by_family()
    rules = (rule for family in families.values() for rule in family.values())

    def page(template: str, **more: Any) -> str:
        return environment.get_template(f"{template}.md.jinja").render(shared | more)

    return {
        "defects.md": page("defects", root="../", introduction=introduction),
        "rules/index.md": page(
            "rules", rules=sorted(rules, key=lambda r: list(Theme).index(r.theme)), static=families["static"]
        ),
        "operators/index.md": page("operators"),
        **{
            f"operators/{facts.page_of(name)}.md": page("operator", name=name)
            for name in with_progress(facts.operators, "describing operators")
        },
        "reference/helpers.md": page("algorithms", are_helpers=True),
        "reference/members.md": page("algorithms", are_helpers=False),
        "reference/errata.md": page("errata"),
        "reference/disagreements.md": page("disagreements", implementation="chromium"),
        "reference/pywebnn.md": page("disagreements", implementation="pywebnn"),
        "reference/open-values.md": page("open-values", open_values=open_values()),
        "reference/findings.md": page("findings"),
        "reference/python-api.md": page("python-api", python_api=python_api(facts.layout)),
    }


def summaries() -> dict[str, str]:
    return _stored("operators")


@cache
def _stored(name: str) -> dict[str, str]:
    return tomllib.loads((SITE_FILES / f"{name}.toml").read_text("utf-8"))


def runs(items: Iterable[Any], attribute: str) -> list[tuple[Any, list[Any]]]:
    """Jinja's `groupby`, but in the order that the items have."""
    return [(key, list(run)) for key, run in groupby(items, attrgetter(attribute))]


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("webnn_spec.site_files"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    filters = (markup.docstring, markup.highlighted, markup.literal, markup.prose, markup.ranks)
    environment.filters.update(
        {
            f.__name__: f
            for f in (*filters, difference_of_words, cleandoc, runs, as_javascript, call_text, call_code)
        }
    )
    return environment
