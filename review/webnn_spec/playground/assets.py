"""Fetches and builds the files that the playground needs whatever the spec is."""

import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from webnn_generator.problems import UnusableInput
from webnn_spec.playground.built_folders import cached_folder
from webnn_spec.playground.extra import require_modules

SITE_FILES = Path(str(files("webnn_spec.site_files")))
FRONT_END = SITE_FILES / "playground"

_NPM_FILES = [FRONT_END / name for name in ("package.json", "package-lock.json", ".npmrc")]
_REQUIREMENTS, _PRECOMPILE = FRONT_END / "requirements.txt", FRONT_END / "precompile.mjs"
_WHEEL_TAGS = [
    "--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32", "--platform=manylinux2014_x86_64",
]  # fmt: skip
_PACKAGES = [
    "webnn_generator", "webnn_generator.grammar", "webnn_generator.spec", "webnn_ref", "webnn_runtime",
    "webnn_spec",
]  # fmt: skip
# Unpacking takes time at every start.
_NOT_RUN = (
    "webnn_generator/spec/browsers/", "webnn_ref/reasons/", "webnn_ref/steps/", "webnn_spec/commands/",
    "webnn_spec/compare/", "webnn_spec/site/", "webnn_spec/suite/", "webnn_spec/wpt/",
)  # fmt: skip
_UNUSED_FOLDERS = {
    "bin", "f2py", "fft", "include", "lib64", "polynomial", "random", "testing", "tests", "_examples",
    "_pyinstaller",
}  # fmt: skip
_UNUSED_ENDINGS = (".py", ".pyi", ".pxd", ".a", "-linux-gnu.so", "_tests.cpython-314-wasm32-emscripten.so")


def asset_folders() -> list[Path]:
    """Folders whose files belong side by side in the playground."""
    if not (shutil.which("node") and shutil.which("npm")):
        raise UnusableInput(
            "the playground is built with Node.js 20 or later and npm, which are not on the PATH; "
            "`webnn-spec site --no-playground` works without them"
        )
    locks = [*_NPM_FILES, _REQUIREMENTS, _PRECOMPILE, Path(__file__)]
    tools = cached_folder("tools", locks, _build_tools)
    ours = dict(_our_files())
    front_end = sorted(path for path in (FRONT_END / "src").rglob("*") if path.is_file())
    scripts = sorted(Path(str(files("webnn_spec"))).rglob("*.js"))
    return [
        tools / "public",
        cached_folder("packages", [*locks, *ours.values()], lambda out: _pack_ours(ours, tools, out)),
        cached_folder("pages", [*locks, *front_end, *scripts], lambda out: _bundle(tools, out)),
    ]


def _build_tools(tools: Path) -> None:
    require_modules("pip")
    for path in _NPM_FILES:
        shutil.copy(path, tools)
    _run("fetching Pyodide and the editor", tools, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
    public, pyodide = tools / "public", tools / "node_modules/pyodide"
    public.mkdir()
    shutil.copyfile(pyodide / "pyodide.asm.wasm", public / "python.wasm")
    with TemporaryDirectory() as stdlib, TemporaryDirectory() as libraries:
        _run(
            "fetching NumPy and the other libraries",
            tools,
            *(sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--require-hashes"),
            *("--only-binary=:all:", *_WHEEL_TAGS, f"--target={libraries}", f"--requirement={_REQUIREMENTS}"),
        )
        for name in _UNUSED_FOLDERS:
            for folder in list(Path(libraries).rglob(name)):
                shutil.rmtree(folder, ignore_errors=True)
        shutil.unpack_archive(pyodide / "python_stdlib.zip", stdlib)
        _run("compiling the libraries", tools, "node", str(_PRECOMPILE), "drop-source", stdlib, libraries)
        _zip(Path(stdlib), public / "stdlib.zip", _UNUSED_ENDINGS)
        _zip(Path(libraries), public / "libraries.zip", _UNUSED_ENDINGS)
        (public / "licenses.txt").write_text(_licenses(tools / "node_modules", Path(libraries)), "utf-8")


def _licenses(*folders: Path) -> str:
    parts = [
        "Pyodide (https://pyodide.org) is under the Mozilla Public License 2.0, and the Python in it under "
        "the Python Software Foundation License."
    ]
    for folder in folders:
        for path in sorted(folder.rglob("LICEN[CS]E*")):
            if path.is_file():
                parts.append(f"==== {path.relative_to(folder).as_posix()}\n\n{path.read_text('utf-8')}")
    return "\n\n".join(parts)


def _our_files() -> Iterator[tuple[str, Path]]:
    """Each file of our packages, with its path in an installation. The site's own files are left out."""
    for package in _PACKAGES:
        root = Path(str(files(package)))
        for path in sorted(root.rglob("*")):
            inner = path.relative_to(root)
            name = f"{package.replace('.', '/')}/{inner.as_posix()}"
            is_skipped = {"__pycache__", "node_modules", "site_files"} & set(inner.parts)
            if path.is_file() and not is_skipped and not name.startswith(_NOT_RUN):
                yield name, path


def _pack_ours(ours: Mapping[str, Path], tools: Path, out: Path) -> None:
    with TemporaryDirectory() as scratch:
        for name, path in ours.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, Path(scratch, name))
        _run("compiling webnn-spec for the browser", tools, "node", str(_PRECOMPILE), "keep-source", scratch)
        _zip(Path(scratch), out / "packages.zip", ())


def _bundle(tools: Path, out: Path) -> None:
    source = FRONT_END / "src"
    _run(
        "bundling the page",
        tools,
        *("node", "node_modules/esbuild/bin/esbuild", "--bundle", "--minify", f"--outdir={out}"),
        *(f"page={source / 'main.jsx'}", f"worker={source / 'sandbox/worker.js'}"),
        *("--jsx=automatic", "--jsx-import-source=preact", "--external:node:*", "--external:ws"),
        f"--alias:webnn_spec={files('webnn_spec')}",
    )
    for name in ("index.html", "sandbox/sandbox.html", "icon.svg"):
        shutil.copyfile(source / name, out / Path(name).name)


def _zip(folder: Path, target: Path, unused_endings: tuple[str, ...]) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() and not path.name.endswith(unused_endings):
                entry = zipfile.ZipInfo(path.relative_to(folder).as_posix())  # with no date
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)


def _run(doing: str, tools: Path, program: str, *arguments: str) -> None:
    print(f"playground: {doing} (once)", file=sys.stderr)
    done = subprocess.run(
        [shutil.which(program) or program, *arguments],
        cwd=tools,
        env=os.environ | {"NODE_PATH": str(tools / "node_modules")},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        print((done.stdout + done.stderr).strip()[-2000:], file=sys.stderr)
        raise UnusableInput(f"{doing} failed")
