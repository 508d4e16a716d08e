"""Finds the tests in a checkout, and the scripts that each needs."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from webnn_generator.inputs import note_input
from webnn_generator.problems import UnusableInput

HARNESS = "resources/testharness.js"
_SCRIPT_TESTS = (".any.js", ".window.js")
_BROWSER_TESTS = (".html", ".worker.js")
# WPT's server answers this address with another file.
_REWRITTEN = {"/resources/WebIDLParser.js": "/resources/webidl2/lib/webidl2.js"}
_META = re.compile(r"//\s*META:\s*(\w*)=(.*)")
_OTHER_DEVICE = re.compile(r"\b[gn]pu\b")


@dataclass(frozen=True)
class Test:
    """One variant of a file. `name` is the file's path as WPT's server would see it."""

    file: Path
    root: Path
    name: str
    variant: str
    title: str
    scripts: tuple[str, ...]

    @property
    def url(self) -> str:
        return f"/{self.name.removesuffix('.js')}.html{self.variant}"

    def path_of(self, address: str) -> Path:
        address = _REWRITTEN.get(address, address)
        path = self.root / address.lstrip("/") if address.startswith("/") else self.file.parent / address
        return path.resolve()

    def read(self, address: str) -> str | None:
        """What the test gets from an address. It can reach only the checkout and the folder above its own."""
        path = self.path_of(address)
        is_inside = path.is_relative_to(self.root) or path.is_relative_to(self.file.parent.parent)
        return path.read_text("utf-8-sig", errors="replace") if is_inside and path.is_file() else None


@dataclass(frozen=True)
class Selection:
    """`other_devices` counts the variants that repeat another; `for_browsers` are files that need a page."""

    tests: list[Test]
    other_devices: int
    for_browsers: list[Path]


def select_tests(target: Path, root: Path | None, *, all_devices: bool) -> Selection:
    """The tests of a folder or a file. Without `root`, the checkout is looked for at and above it."""
    if not target.exists():
        raise UnusableInput(f"{target}: no such file or folder")
    given, target = target, target.resolve()
    roots = [root.resolve()] if root else [target, *target.parents]
    found = next((folder for folder in roots if (folder / HARNESS).is_file()), None)
    if found is None:
        where = f"{root} has no" if root else f"no folder at or above {given} has"
        raise UnusableInput(f"{where} {HARNESS}: name a checkout of web-platform-tests with --root")
    folder = target / "webnn" if target == found and (target / "webnn").is_dir() else target
    files = sorted(path for path in folder.rglob("*") if path.is_file()) if folder.is_dir() else [folder]
    base = found if target.is_relative_to(found) else target.parent
    tests = [
        test for file in files if file.name.endswith(_SCRIPT_TESTS) for test in _variants(file, found, base)
    ]
    if not tests:
        raise UnusableInput(f"{given}: no file is named *{' or *'.join(_SCRIPT_TESTS)}")
    known = {(test.file, test.variant) for test in tests}
    chosen = [test for test in tests if all_devices or not _repeats(test, known)]
    return Selection(chosen, len(tests) - len(chosen), [f for f in files if f.name.endswith(_BROWSER_TESTS)])


def checked_out_commit(root: Path) -> str:
    """Empty unless `root` is itself the top of a git checkout."""
    if not ((root / ".git").exists() and shutil.which("git")):
        return ""
    command = ["git", "rev-parse", "--quiet", "--verify", "HEAD"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False).stdout.strip()


def _variants(file: Path, root: Path, base: Path) -> list[Test]:
    meta: dict[str, list[str]] = {}
    for line in file.read_text("utf-8-sig", errors="replace").splitlines():
        if not (match := _META.match(line)):
            break
        meta.setdefault(match[1], []).append(match[2].strip())
    name, title = file.relative_to(base).as_posix(), meta.get("title", [file.name.partition(".")[0]])[0]
    scripts = (f"/{HARNESS}", *meta.get("script", []), f"./{file.name}")
    tests = [Test(file, root, name, variant, title, scripts) for variant in meta.get("variant", [""])]
    for address in scripts:
        note_input(tests[0].path_of(address))
    return tests


def _repeats(test: Test, known: set[tuple[Path, str]]) -> bool:
    on_cpu = _OTHER_DEVICE.sub("cpu", test.variant)
    return on_cpu != test.variant and (test.file, on_cpu) in known
