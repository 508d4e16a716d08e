"""What tests of the public API share."""

from pathlib import Path

import numpy as np

import webnn_ref
from webnn_generator.errata.erratum import listed_errata
from webnn_generator.specs import open_spec
from webnn_runtime.data_types import name_of
from webnn_spec.cli import main
from webnn_spec.engine.reference import compile_spec

ROOT = Path(__file__).parent.parent
PROPOSAL = ROOT / "spec/proposals/space-to-depth.bs"
PROPOSAL_KERNELS = ROOT / "spec/proposals/space_to_depth.py"


def evaluate(build, *arrays, webnn=webnn_ref):
    """The value of `build(builder, *operands)`, with an input for each array."""
    context = webnn.ml.create_context()
    builder = webnn.MLGraphBuilder(context)
    named = {f"x{position}": np.asarray(array) for position, array in enumerate(arrays)}
    operands = [builder.input(name, data_type=name_of(x.dtype), shape=x.shape) for name, x in named.items()]
    return context.compute(builder.build({"y": build(builder, *operands)}), named)["y"]


def new_builder(webnn=webnn_ref):
    return webnn.MLGraphBuilder(webnn.ml.create_context())


def operand(builder, shape, data_type="float32", name="x"):
    return builder.input(name, data_type=data_type, shape=shape)


def run_command(capsys, *arguments):
    """The exit status, standard output and standard error of `webnn-spec`."""
    status = main(list(map(str, arguments)))
    return status, *capsys.readouterr()


def load_without(identifier):
    """The reference with every erratum but one."""
    others = [erratum for erratum in listed_errata() if erratum.id != identifier]
    assert len(others) < len(listed_errata())
    return compile_spec(open_spec().with_errata(others)).module


def webnn_browser():
    """The path of the locked Chromium, which has a WebNN back end."""
    path = ROOT / ".tools/chromium/chromium"
    assert path.exists(), "this needs the locked Chromium: npm ci && npm run chromium"
    return path
