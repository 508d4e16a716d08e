"""`webnn-spec lsp`"""

import argparse
from functools import partial

from webnn_spec.commands.options import add_kernels, kernels_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_kernels(parser)
    parser.add_argument("--stdio", action="store_true", help="has no effect; some editors pass it")


def run(options: argparse.Namespace) -> int:
    from webnn_spec.lsp.server import Server

    Server(partial(kernels_from, options)).serve()
    return 0
