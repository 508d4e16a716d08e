"""Times `webnn-spec generate` on a spec made larger with renamed copies of its operators.

Run as `python -m benchmarks.scaling SPEC`.
"""

import argparse
import math
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.generate import cold_cost
from webnn_generator.parse.document import parse_document
from webnn_generator.read.sections import normalise, split_sections
from webnn_generator.syntax.actions import Unparsed
from webnn_generator.syntax.walk import find

FACTORS = (1, 2, 5, 10)
SLACK = 1.2  # how much faster than the text the costs may grow


def enlarged(text: str, factor: int) -> str:
    """Copies have their own names and variables, so that no step is the same text as another."""
    model = parse_document(text)
    has_typo = {found.section for found in model.algorithms if any(find(found, Unparsed))}
    has_helper = {found.section for found in model.algorithms if found.kind == "helper"}
    operators = model.index.operators
    wanted = {found.section for found in model.algorithms if found.title in operators} - has_typo - has_helper
    original = "".join(section.text for section in split_sections(normalise(text)) if section.id in wanted)
    dictionaries = re.findall(r"(?m)^(?:dictionary|enum) (\w+)", original)
    names = [name for name in operators if f">{name}(|" in original]
    copies = []
    for number in range(math.ceil(len(text) * (factor - 1) / len(original))):
        copy = re.sub(rf"\b({'|'.join(dictionaries)})\b", rf"\1Copy{number}", original)
        copy = re.sub(rf"(?<=[ >/])({'|'.join(names)})(?=\((?:\)|\||\w+[ ,)])|;)", rf"\1Copy{number}", copy)
        copy = re.sub(r"\b(api-mlgraphbuilder|tensor-limits)-", rf"\1-copy{number}-", copy)
        copies.append(re.sub(r"\|(\w+)\|(?![\w ]*=\])", rf"|\g<1>{number}|", copy))
    return "\n".join([text, *copies])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", type=Path)
    text = parser.parse_args().spec.read_text("utf-8")
    costs = {}
    with TemporaryDirectory() as folder:
        for factor in FACTORS:
            path = Path(folder, "index.bs")
            size = path.write_text(enlarged(text, factor), "utf-8") / len(text)
            costs[size] = cost = cold_cost(path, runs=1)
            print(f"{size:.1f} times the size: {cost}", flush=True)
    (_, first), *_, (size, last) = costs.items()
    growth = max(last.cpu_seconds / first.cpu_seconds, last.megabytes / first.megabytes)
    return 0 if growth <= size * SLACK else 1


if __name__ == "__main__":
    sys.exit(main())
