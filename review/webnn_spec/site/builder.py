"""Builds the whole site."""

import json
import logging
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import MkDocsException

from webnn_generator.errata.erratum import editorial_errata
from webnn_generator.problems import UnusableInput
from webnn_generator.python.names import snake_case
from webnn_generator.specs import Spec
from webnn_spec.analysis.coverage.points import chosen_operators
from webnn_spec.analysis.proofs import proofs_for
from webnn_spec.check.checker import check
from webnn_spec.engine.cases import Case
from webnn_spec.playground.assets import FRONT_END, SITE_FILES, asset_folders
from webnn_spec.playground.builder import operator_examples, write_playground
from webnn_spec.site.browsers import published_page
from webnn_spec.site.facts import Facts
from webnn_spec.site.manual import ManualPlugin
from webnn_spec.site.navigation import fitted
from webnn_spec.site.pages import Results, generated_pages, summaries
from webnn_spec.site.search import Named, names_script, tuned
from webnn_spec.site.suite import branches_by_operator


def site_files(
    spec: Spec,
    *,
    with_playground: bool,
    url: str | None = None,
    cases: Sequence[Case] | None = None,
    only: Sequence[str] = (),
) -> dict[str, bytes]:
    """Each file of the site, by its path. `url` is for the site map, and a fuller 404 page.

    `cases` are for the page that tests a browser, in place of the suite. `only` names the operators
    to check and prove, if not all.
    """
    assets = asset_folders() if with_playground else []
    results, facts = _results(spec, only), Facts(spec)
    with TemporaryDirectory() as scratch:
        docs, built = Path(scratch, "docs"), Path(scratch, "built")
        shutil.copytree(SITE_FILES / "docs", docs)
        shutil.copyfile(FRONT_END / "src/icon.svg", docs / "assets/icon.svg")
        for path, text in generated_pages(facts, results, has_playground=with_playground).items():
            (docs / path).parent.mkdir(exist_ok=True)
            (docs / path).write_text(text, "utf-8")
        if with_playground:
            write_playground(docs / "play", assets, spec, results.examples, manual="../playground/")
        print("site: writing the pages", file=sys.stderr)
        _run_mkdocs(docs, built, url)
        _tune_search(built, facts)
        if url is None:
            shutil.copyfile(SITE_FILES / "templates/404.html", built / "404.html")
        pages = {name: (built / name).read_bytes() for name in _paths_in(built)}
    print("site: making the cases that test a browser", file=sys.stderr)
    return pages | published_page(spec, cases)


def _results(spec: Spec, only: Sequence[str]) -> Results:
    operators = chosen_operators(spec, only)
    print("site: checking the spec", file=sys.stderr)
    report = check(spec, only=only, workers=os.cpu_count() or 1)
    print("site: finding each operator's example and coverage", file=sys.stderr)
    examples, coverage = operator_examples(spec), branches_by_operator(spec)
    print("site: proving", file=sys.stderr)
    return Results(report, examples, coverage, proofs_for(spec, operators), only)


def _tune_search(built: Path, facts: Facts) -> None:
    path = built / "search/search_index.json"
    python_names = {f"operators/{facts.page_of(name)}/": [snake_case(name)] for name in facts.operators}
    tags = python_names | {"operators/": list(facts.data_types)}
    index = tuned(json.loads(path.read_bytes()), python_names, tags)
    path.write_text(json.dumps(index), "utf-8")
    (built / "assets/names.js").write_text(names_script(_named(index["docs"], facts)), "utf-8")


def _named(documents: list[dict[str, str]], facts: Facts) -> Iterator[tuple[str, Named]]:
    for page in (document for document in documents if "#" not in document["location"]):
        for name in (page["title"], page["location"].rstrip("/").rpartition("/")[2]):
            if name:
                yield name, (page["location"], page["title"], "")
    for name in facts.data_types:
        yield name, ("operators/", "Operators", f"Which of them take {name}")
    for erratum in (*facts.spec.corrected.applied, *editorial_errata()):
        yield erratum.id, (f"reference/errata/#{erratum.id}", erratum.id, erratum.reason)
    for name in facts.operators:
        yield name, (f"operators/{facts.page_of(name)}/", name, summaries().get(name, ""))


def _run_mkdocs(docs: Path, built: Path, url: str | None) -> None:
    # Strict mode counts warnings with a handler of its own, which keeps them from being printed.
    printer = logging.StreamHandler()
    logging.getLogger("mkdocs").addHandler(printer)
    try:
        config = load_config(
            str(SITE_FILES / "mkdocs.yml"), docs_dir=str(docs), site_dir=str(built), site_url=url, strict=True
        )
        config.nav = fitted(config.nav or [], _paths_in(docs))
        config.markdown_extensions.append("pymdownx.snippets")  # the grammar's page shows its phrasebook
        config.mdx_configs["pymdownx.snippets"] = {
            "base_path": [str(files("webnn_generator.grammar") / "phrases.txt")],
            "check_paths": True,
        }
        config.plugins["manual"] = ManualPlugin()
        build(config)
    except MkDocsException as error:
        raise UnusableInput(f"MkDocs: {error}") from None
    finally:
        logging.getLogger("mkdocs").removeHandler(printer)


def _paths_in(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*")) if path.is_file()]
