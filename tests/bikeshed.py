"""What Bikeshed publishes for a source: its complaints, its numbered steps and its IDL."""

import json
import re
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup

_NOT_NORMATIVE = re.compile(r"^(note|example|non-normative|informative)$")


class Published:
    def __init__(self, path):
        if shutil.which("bikeshed") is None:
            pytest.fail("bikeshed is not on the PATH; .ci/run shows how to install it")
        page = path.with_suffix(".html")
        command = ["bikeshed", "--no-update", "--die-on=nothing", "--print=json", "spec", path, page]
        output = subprocess.run(command, capture_output=True, check=True, text=True).stdout
        self.messages = [found for found in json.loads(output or "[]") if found["messageType"] != "success"]
        self._html = page

    def read(self):
        """The steps of each algorithm as (number, variables), and the text of each IDL block."""
        main = BeautifulSoup(self._html.read_text("utf-8"), "html5lib").main
        for aside in main.find_all(class_=_NOT_NORMATIVE):
            aside.extract()
        idl = [block.get_text() for block in main.select("pre.idl:not([data-no-idl])")]
        holders = [found.extract() for found in main.select(".algorithm, main > ol")[::-1]][::-1]
        algorithms = (list(_steps(found, "")) for found in holders)
        return [steps for steps in algorithms if steps], idl


def _steps(parent, prefix):
    """The arms of a switch have no numbers, so they get ours."""
    for found in [parent] if parent.name == "ol" else parent.find_all(["ol", "dl"], recursive=False):
        items = found.find_all(["li", "dt"], recursive=False)
        if found.name == "dl" and "switch" not in found.get_attribute_list("class"):
            continue
        for position, item in enumerate(items, int(found.get("start", 1))):
            number = f"{prefix}{position}"
            if (names := _variables(item)) is not None:
                yield number, names
            body = item.find_next_sibling() if item.name == "dt" else item
            if body.name == "dd" and (names := _variables(body)) is not None:
                yield f"{number}.1", names
                number += ".1"
            if body.name != "dt":
                yield from _steps(body, f"{number}.")


def _variables(item):
    own = [part for part in item.children if part.name not in ("ol", "ul", "dl")]
    if not "".join(part.get_text() for part in own).strip():
        return None
    elements = [element for part in own if part.name for element in (part, *part.find_all("var"))]
    return [element.get_text() for element in elements if element.name == "var"]
