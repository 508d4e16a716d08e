"""Follows the playground links of the defects page, and sets what each shows against what the page states."""

import json
import re
from dataclasses import dataclass
from itertools import count
from urllib.parse import parse_qs

import numpy as np
from bs4 import BeautifulSoup
from playwright.sync_api import expect

_TENSOR = re.compile(r"(\w+) ?(\[[\d, ]*\])(?: = \[(.*?)\])?")
_SHOWN = """() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const tensor = (figure) => ({
    description: figure.querySelector("code").textContent,
    values: all("td", figure).map((cell) => cell.dataset.value),
    isOutput: figure.matches(".output"),
  });
  return {
    failure: all("#result .failure").map((failure) => failure.innerText).join(" "),
    tensors: all("#result .tensor").map(tensor),
    log: all("#result .log pre").map((line) => line.textContent),
    notice: document.querySelector(".notice")?.textContent ?? "",
  };
}"""


@dataclass(frozen=True)
class Link:
    """`gives` is what the page says that the call gives now. `rule` is the erratum's id, or the rule's."""

    anchor: str
    rule: str
    fragment: str
    has_call: bool
    gives: str


def links_of(html):
    def text(element):
        return " ".join(element.get_text().split()) if element else ""

    return [
        Link(
            entry["id"],
            text(entry.select_one("p > a.faint")),
            link["href"].partition("#")[2],
            bool(entry.select(".call")),
            text(entry.select_one(".gives")),
        )
        for entry in BeautifulSoup(html, "html.parser").select(".defect")
        if (link := entry.select_one("a[href*='play/']"))
    ]


def without_review(visitor):
    """Only the first worker starts. The other two would check and compare at length for each link."""
    frames = count()
    visitor.page.route("**/sandbox.html", lambda route: next(frames) or route.continue_())


def follow(visitor, link):
    """Fails unless the playground opens at the defect's place, and its result is what the page states.

    The visitor's root is the playground's address.
    """
    parameters = {name: value for name, (value,) in parse_qs(link.fragment).items()}
    visitor.go("#v=1&show=add")  # so that the last link's result is gone
    visitor.expect_shown("add")
    visitor.go(f"#{link.fragment}")
    visitor.expect_shown(parameters.get("show", "slice"))
    if parameters.get("at") == link.rule:
        remark = visitor.page.locator("#source .remark", has_text=f"Erratum {link.rule} is off")
        expect(remark.first).to_be_in_viewport()
    elif "at" in parameters:
        expect(visitor.page.locator("#source .line-pointed").first).to_be_in_viewport()
    visitor.settle()
    if (ask := visitor.page.get_by_role("button", name="Run the call")).count():
        ask.click()
        expect(visitor.page.locator(".result")).to_be_visible()
        visitor.settle()
    shown = visitor.page.evaluate(_SHOWN)
    assert not shown["notice"], shown["notice"]
    assert not link.has_call or is_as_stated(link.gives, shown), f"{link.anchor}: {link.gives}: {shown}"


def is_as_stated(gives, shown):
    outputs = [tensor for tensor in shown["tensors"] if tensor["isOutput"]]
    if error := re.fullmatch(r"(?:no answer|(?:throws )?(\w+Error)): (.*)", gives):
        return all(part in " ".join(shown["failure"].split()) for part in error.groups(""))
    if gives.startswith("a TypeError"):
        return shown["failure"].startswith("TypeError")
    if item := re.fullmatch(r"item (\d+) is (\S+)", gives):
        return _are_equal(outputs[0]["values"][int(item[1]) :][:1], item[2])
    if printed := re.fullmatch(r"shape (\[.*\]): \[(.*)\]", gives):
        return any(
            tensor["description"].endswith(printed[1]) and _holds(tensor, printed[2])
            for tensor in shown["tensors"]
        )
    if gives == "undefined":
        return shown["log"] == ["It returns undefined"]
    if returned := re.fullmatch(r'succeeds|returns \{instanceOf: "(\w+)"\}', gives):
        return len(shown["log"]) == 1 and shown["log"][0].startswith(returned[1] or "MLOperand")
    stated = _TENSOR.findall(gives)
    return 0 < len(stated) == len(outputs) and all(
        tensor["description"] == f"{data_type} {shape}" and (not data or _are_equal(tensor["values"], data))
        for tensor, (data_type, shape, data) in zip(outputs, stated, strict=True)
    )


def _holds(tensor, listed):
    """A negative number that an example puts in an unsigned array wraps around."""
    stored = np.array(json.loads(f"[{listed}]")).astype(tensor["description"].split()[0])
    return np.array_equal(np.float64(tensor["values"]), stored)


def _are_equal(values, listed):
    return np.array_equal(np.float64(values), np.float64(listed.split(",")), equal_nan=True)
