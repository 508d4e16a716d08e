"""`webnn-spec site`"""

import argparse
from pathlib import Path

from webnn_spec.commands.options import add_only, add_spec, spec_from
from webnn_spec.playground.extra import require_modules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="the folder for the site")
    parser.add_argument(
        "--no-playground", dest="playground", action="store_false", help="omit it, so Node is not needed"
    )
    add_only(parser, "check and prove only this operator, for a quicker build")
    parser.add_argument("--url", help="where the site will be published, for its site map and its 404 page")
    parser.add_argument(
        "--cases",
        metavar="CASES",
        type=Path,
        help="for the page that tests a browser (default: make the suite)",
    )


def run(options: argparse.Namespace) -> int:
    require_modules("mkdocs", "material")
    from webnn_spec.compare.report import cases_in
    from webnn_spec.folders import require_folder, write_folder
    from webnn_spec.site.builder import site_files

    cases = options.cases and cases_in([options.cases], only=())
    require_folder(options.out)
    files = site_files(
        spec_from(options),
        with_playground=options.playground,
        url=options.url,
        cases=cases,
        only=options.only,
    )
    write_folder(options.out, files)
    print(f"{options.out}: {sum(name.endswith('index.html') for name in files)} pages")
    return 0
