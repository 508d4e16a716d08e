"""The defects that are known already: the errata, and the findings in `spec/known.toml`."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from webnn_generator.errata.targets import Match
from webnn_generator.problems import UnusableInput
from webnn_generator.specs import Spec
from webnn_generator.syntax.actions import Step
from webnn_spec.check.finding import Finding, Location
from webnn_spec.check.identity import Identity
from webnn_spec.check.scope import operations_reaching

FORMAT = 1
ERRATUM = "erratum"


@dataclass(frozen=True)
class KnownFinding:
    """`reason` says why the reference has it. Unless it `is_for_editors`, the patch corrects it.

    `erratum` is the editorial erratum that does so, if the file names it.
    """

    identity: Identity
    reason: str
    is_for_editors: bool = False
    erratum: str = ""


@cache
def listed_findings() -> tuple[KnownFinding, ...]:
    return read_known(files("webnn_generator.spec").joinpath("known.toml").read_text("utf-8-sig"))


def read_known(text: str) -> tuple[KnownFinding, ...]:
    try:
        stored = tomllib.loads(text)
        if stored["format"] != FORMAT:
            raise ValueError(f"it has format {stored['format']}; this version reads format {FORMAT}")
        return tuple(_known(group, entry) for group in stored.get("group", []) for entry in group["findings"])
    except KeyError as error:
        raise UnusableInput(f"known.toml: the key {error} is missing") from None
    except (ValueError, TypeError) as error:
        raise UnusableInput(f"known.toml: {error}") from None


def _known(group: dict[str, Any], entry: dict[str, str]) -> KnownFinding:
    identity = dict(entry)
    erratum = identity.pop("erratum", "")
    return KnownFinding(Identity(**identity), group["reason"], group.get("for_the_editors", False), erratum)


def errata_as_findings(spec: Spec) -> Iterator[Finding]:
    for erratum in spec.corrected.applied:
        matches = [match for match in spec.corrected.matches if match.erratum is erratum]
        operations = operations_reaching(spec, [match.algorithm for match in matches])
        operations += [match.change.table or match.change.idl.partition(".")[2] for match in matches]
        first, *others = map(_location, matches)
        yield Finding(
            ERRATUM,
            erratum.reason,
            first.span,
            first.algorithm,
            first.step,
            tuple(dict.fromkeys(filter(None, operations))),
            witness=erratum.witness,
            erratum=erratum.id,
            related=tuple(others),
            rating=erratum.rating,
        )


def _location(match: Match) -> Location:
    step = match.target.number if isinstance(match.target, Step) else None
    return Location(match.target.span, match.algorithm or None, step)
