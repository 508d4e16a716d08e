"""The JavaScript and Rust packages: size, speed beside Chromium's, and agreement with the reference.

`python -m benchmarks.targets size | speed | cases [FOLDER...] | agreement [CALLS] | texts [NAME...]`.
WPT and the texts come from WEBNN_SPEC_SHARED.
"""

import gzip
import os
import subprocess
import sys
from collections import Counter, defaultdict
from itertools import islice
from pathlib import Path
from random import Random
from resource import RUSAGE_CHILDREN, getrusage
from statistics import mean, median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.generator.targets import drivers
from tests.support import ROOT, webnn_browser
from webnn_generator.specs import open_spec
from webnn_generator.targets.cut import Cut
from webnn_spec.engine.reference import compile_spec
from webnn_spec.engine.runner import Runner
from webnn_spec.search.haste import SHARE_OF_BUDGET

TIMES = 30_000
# They are searched again in a text with other data types or dimensions.
RETYPED = ("add", "clamp", "concat", "conv2d", "dequantizeLinear", "expand", "reshape", "slice")


def shared() -> Path:
    return Path(os.environ["WEBNN_SPEC_SHARED"])


def bundled(folder: Path, names: str) -> bytes:
    command = [ROOT / "node_modules/.bin/esbuild", "--bundle", "--minify", "--format=esm"]
    return drivers.run(*command, folder=folder, given=f'export {names} from "./index.js";').encode()


def size(folder: Path) -> None:
    drivers.driver_for("javascript", open_spec(), folder)
    for title, names in (("all operators", "*"), ("conv2d", "{ conv2d }"), ("relu", "{ relu }")):
        code = bundled(folder, names)
        print(
            f"{title}: {len(code) / 1000:.1f} kB minified, {len(gzip.compress(code)) / 1000:.1f} kB gzipped"
        )


def browser_times(folder: Path, examples: list) -> list:
    """For each call that Chromium supports, the CPU time of its page's thread: the builder's, and ours."""
    (folder / "calls.js").write_text(Path(__file__).with_suffix(".js").read_text())
    with sync_playwright() as playwright:
        flags = ["--enable-features=WebMachineLearningNeuralNetwork", "--allow-file-access-from-files"]
        page = playwright.chromium.launch(executable_path=webnn_browser(), args=flags).new_page()
        page.goto((folder / "LICENSE").as_uri())
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        script = "async () => (await import('./calls.js')).callers(await import('./index.js'))"
        callers = page.evaluate_handle(script)

        def seconds() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(one["value"] for one in metrics if one["name"] == "ThreadTime")

        def timed(caller: str, example, times: int) -> float | None:
            start = seconds()
            is_done = callers.evaluate(f"(it, given) => it.{caller}(...given)", [*example[:2], times])
            return seconds() - start if is_done else None

        def each_call(caller: str) -> list:
            overhead = min(filter(None, (timed(caller, one, 1) for one in examples[:20])))
            for example in examples:  # lets the engine compile it
                timed(caller, example, TIMES // 4)
            found = (timed(caller, example, TIMES) for example in examples)
            return [one and (one - overhead) * 1e9 / TIMES for one in found]

        ours = each_call("package")
        return [theirs and (theirs, own) for theirs, own in zip(each_call("builder"), ours, strict=True)]


def rust_time(rust: drivers.Rust, example) -> float:
    start = getrusage(RUSAGE_CHILDREN).ru_utime
    drivers.run(rust.program, 10 * TIMES, given=rust.line(example))
    return (getrusage(RUSAGE_CHILDREN).ru_utime - start) * 1e9 / (10 * TIMES)


def speed(folder: Path) -> None:
    """Of each operator, the first and the middle call among WPT's conformance tests."""
    spec, by_operator = open_spec(), defaultdict(list)
    found = drivers.cases_in(shared() / "wpt/conformance")
    for example in drivers.expected(spec, drivers.calls_in(found, Runner(compile_spec(spec).module))):
        if not example.error and drivers.tagged(example.arguments) == example.arguments:
            by_operator[example.operator].append(example)
    examples = [own[at] for own in by_operator.values() for at in (0, len(own) // 2)]
    rust = drivers.Rust(Cut(spec.core), folder / "rust", optimised=True)
    examples = list(filter(rust.line, examples))
    drivers.driver_for("javascript", spec, folder)
    in_browser = browser_times(folder, examples)
    rows = [
        (example.operator, *own, rust_time(rust, example))
        for example, own in zip(examples, in_browser, strict=True)
        if own
    ]
    if "-v" in sys.argv:
        print(*(f"{name:24}" + "".join(f"{time:8.0f}" for time in times) for name, *times in rows), sep="\n")
    chromium = mean(row[1] for row in rows)
    print(f"{len(rows)} calls of {len({row[0] for row in rows})} operators. Chromium: {chromium:.0f} ns")
    for column, target in enumerate(("JavaScript", "Rust"), 2):
        own, shares = mean(row[column] for row in rows), [row[column] / row[1] for row in rows]
        print(f"{target}: {own:.0f} ns, {own / chromium:.2f} of that", end="; ")
        print(f"for single calls the median is {median(shares):.2f} and the worst {max(shares):.2f}")


def report(title: str, packages: dict, batches) -> bool:
    differences, endings = Counter(), defaultdict(Counter)
    for examples in batches:
        for target, driver in packages.items():
            found, own = drivers.compared(driver, examples)
            differences[target] += len(found)
            endings[target] += own
            print(*(f"  {ours}\n  {theirs[2:]}\n" for ours, theirs in found[:3]), sep="", end="")
    for target in packages:
        print(f"{title}, {target}: {differences[target]} differ; {dict(endings[target])}", flush=True)
    return not differences.total()


def varied(value, random: Random):
    """With a few of its integers changed, mostly by little."""
    if isinstance(value, list):
        return [varied(item, random) for item in value]
    if isinstance(value, dict):
        return type(value)({key: varied(item, random) for key, item in value.items()})
    if type(value) is not int or random.random() < 0.8:
        return value
    return abs(
        random.choice([value + 1, value - 1, value * 2, random.randrange(2 ** random.randrange(1, 33))])
    )


def agreement(folder: Path, least: str = "1020000") -> bool:
    """On different calls: the search's, and random variations of those it accepts.

    There are over a million, since a few do not fit Rust's types.
    """
    spec, random = open_spec(), Random(0)
    reference = compile_spec(spec, instrumented=True)
    packages = {target: drivers.driver_for(target, spec, folder / target) for target in drivers.DRIVERS}
    operators = list(reference.api.operators)

    def batches():
        total = 0
        for at, operator in enumerate(operators):
            calls = {repr(call): call for call in drivers.searched(reference, operator)}
            examples = drivers.expected(spec, calls.values())
            accepted, known = [one for one in examples if not one.error and len(repr(one)) < 2000], len(calls)
            while total + len(calls) < int(least) * (at + 1) / len(operators):
                call = operator, varied(random.choice(accepted).arguments, random)
                calls[repr(call)] = call
            total += len(calls)
            yield examples + drivers.expected(spec, islice(calls.values(), known, None))
            print(f"{total:,} calls, up to {operator}", file=sys.stderr)

    return report("searched calls", packages, batches())


def cases(folder: Path, *folders: str) -> bool:
    """On each case that calls one operator: WPT's, or those in some folders."""
    spec = open_spec()
    packages = {target: drivers.driver_for(target, spec, folder / target) for target in drivers.DRIVERS}
    found = (case for one in folders or [shared() / "wpt"] for case in drivers.cases_in(Path(one)))
    calls = drivers.calls_in(found, Runner(compile_spec(spec).module))
    return report("cases", packages, [drivers.expected(spec, calls)])


def texts(folder: Path, *names: str) -> bool:
    """Every revision, draft and proposal, with and without errata: a sample of calls of each operator."""
    paths = [shared() / "spec/index.bs", *sorted((shared() / "spec/revisions").glob("*.bs"))]
    paths += [*sorted((shared() / "drafts").glob("*.bs")), *sorted((ROOT / "spec/proposals").glob("*.bs"))]
    for patch in sorted((shared() / "drafts").glob("*.patch")):
        paths.append(folder / f"{patch.stem}.bs")
        subprocess.run(["patch", "-s", "-o", paths[-1], paths[0], patch], check=True)
    SHARE_OF_BUDGET.set(0.03)
    pin, all_agree = compile_spec(open_spec(), instrumented=True), True
    known = {name: list(drivers.searched(pin, name)) for name in pin.api.operators}
    for path in (one for one in paths if not names or one.stem.startswith(names)):
        for errata in (True, False):
            spec = open_spec(path, errata=errata)
            cut, reference = Cut(spec.core), compile_spec(spec, instrumented=True)
            is_retyped = (cut.core.roles.dimension, reference.api.data_types) != (
                pin.core.roles.dimension,
                pin.api.data_types,
            )
            calls = []
            for name in reference.api.operators:
                own = known.get(name, [])
                calls += own[:: 1 + len(own) // 20]
                calls += (
                    drivers.searched(reference, name) if not own or (is_retyped and name in RETYPED) else ()
                )
            packages = {target: driver(cut, folder / target) for target, driver in drivers.DRIVERS.items()}
            title = f"{path.stem}{' without errata' * (not errata)} ({len(cut.gaps)} gaps)"
            all_agree &= report(title, packages, [drivers.expected(spec, calls)])
    return all_agree


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        part = {one.__name__: one for one in (size, speed, cases, agreement, texts)}[sys.argv[1]]
        sys.exit(part(Path(temporary), *(one for one in sys.argv[2:] if one != "-v")) is False)
