"""Times `webnn-spec site` after a one-step edit, and follows every playground link on its defects page.

    python -m benchmarks.site reuse SPEC [--compare] [--out DIR]
    python -m benchmarks.site links DIR

`reuse` builds an edit of slice with an empty cache, and then SPEC itself into DIR. It counts CPU time, and
fails above the target. `--compare` builds SPEC once more with an empty cache, and fails if a file differs.
`links` takes a built site, and fails unless each link shows what the page states.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.review.playground.driving import Visitor, chromium, served
from tests.review.site.defect_links import follow, links_of, without_review
from webnn_spec.playground.assets import asset_folders

TARGET = 0.25
STEP = "If |stride| is less than 1, then"


def cpu_seconds_to_build(spec: Path, out: Path, cache: Path) -> float:
    """The playground's own files are the same for every spec, so they are in the cache from the start."""
    for folder in asset_folders():
        built = folder.parent if folder.name == "public" else folder
        shutil.copytree(built, cache / "webnn-spec/playground" / built.name, dirs_exist_ok=True)
    before = sum(os.times()[2:4])
    command = [sys.executable, "-m", "webnn_spec", "site", str(spec), "--out", str(out)]
    subprocess.run(command, check=True, env=os.environ | {"XDG_CACHE_HOME": str(cache)})
    return sum(os.times()[2:4]) - before


def files_in(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def reuse(spec: Path, out: Path, scratch: Path, compares: bool) -> bool:
    text, earlier = spec.read_text("utf-8"), scratch / spec.name
    assert text.count(STEP) == 1
    earlier.write_text(text.replace(STEP, STEP.replace("1,", "1 or |stride| is greater than 1000,")), "utf-8")
    cold = cpu_seconds_to_build(earlier, out, scratch / "cache")
    warm = cpu_seconds_to_build(spec, out, scratch / "cache")
    print(f"cold {cold:.0f} s, warm {warm:.0f} s: {warm / cold:.2f} (target {TARGET})")
    differing: list[Path] = []
    if compares:
        cpu_seconds_to_build(spec, scratch / "cold", scratch / "empty cache")
        ours, wanted = files_in(out), files_in(scratch / "cold")
        differing = [name for name in ours | wanted if ours.get(name) != wanted.get(name)]
        print(f"{len(differing)} of {len(wanted)} files differ from a cold build's", *differing, sep="\n")
    return warm <= TARGET * cold and not differing


def links(site: Path) -> bool:
    found, failures = links_of((site / "defects/index.html").read_text("utf-8")), 0
    with served(site) as root, chromium() as browser:
        without_review(visitor := Visitor(browser, f"{root}play/"))
        for link in found:
            try:
                follow(visitor, link)
            except AssertionError as error:
                failures += 1
                print(f"{link.anchor}: {str(error)[:600]}", flush=True)
    calls = sum(link.has_call for link in found)
    print(f"{len(found) - failures} of {len(found)} links show what the page states; {calls} have a call")
    print(*visitor.complaints, sep="\n")
    return bool(found) and not failures and not visitor.complaints


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("what", choices=["reuse", "links"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--compare", action="store_true")
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    if options.what == "links":
        return int(not links(options.path))
    with TemporaryDirectory() as scratch:
        out = options.out or Path(scratch, "site")
        return int(not reuse(options.path, out, Path(scratch), options.compare))


if __name__ == "__main__":
    sys.exit(main())
