"""`webnn-spec play`"""

import argparse
import sys
import webbrowser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

from webnn_spec.commands.options import add_spec, spec_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--no-open", dest="open", action="store_false", help="only print the address")


def run(options: argparse.Namespace) -> int:
    from webnn_spec.playground.assets import asset_folders
    from webnn_spec.playground.builder import operator_examples, write_playground
    from webnn_spec.playground.server import LOOPBACK, local_server

    spec = spec_from(options)
    with TemporaryDirectory() as folder, local_server(Path(folder), options.port) as server:
        assets = asset_folders()
        print("playground: finding an example for each operator", file=sys.stderr)
        examples = operator_examples(spec)
        write_playground(Path(folder), assets, spec, examples)
        address = f"http://{LOOPBACK}:{server.server_port}/"
        print(address, flush=True)
        print("playground: press Ctrl-C to stop", file=sys.stderr)
        if options.open:  # a browser in the terminal would block until it is closed
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.serve_forever()
    return 0
