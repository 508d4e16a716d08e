"""An adapter for the reference itself, with the faults that its arguments name."""

import os
import sys
import time

import webnn_ref
from webnn_spec.adapters import serve
from webnn_spec.engine.runner import Runner

RUNNER, FAULTS = Runner(webnn_ref), sys.argv[1:]


class Graph:
    def __init__(self):
        self.context = RUNNER.new_context()
        self.builder, self.makers = RUNNER.new_builder(self.context), {}

    def operand(self, given):
        return RUNNER.new_operand(self.builder, given.name, given.tensor)

    def call(self, method, arguments):
        print("noise on standard output")
        if "fatal" in FAULTS and method == "sin":
            print("a panic", file=sys.stderr, flush=True)
            os._exit(1)
        if "fatal" in FAULTS and method == "cos":
            time.sleep(100)
        if "slow" in FAULTS:
            time.sleep(1.5)
        if "fusion" in FAULTS and method == "relu" and self.makers.get(arguments[0]) == "mul":
            method = "identity"
        if "after" in FAULTS and method == "neg" and arguments[0] in self.makers:
            method = "identity"
        if "erf" in FAULTS and method == "erf":
            method = "tanh"
        result = RUNNER.api.call(self.builder, method, *arguments)
        self.makers |= {} if isinstance(result, list | tuple) else {result: method}
        return result

    def describe(self, operand):
        return operand.data_type, operand.shape

    def compute(self, outputs, inputs):
        graph = self.builder.build(outputs)
        return self.context.compute(graph, {name: inputs[name] for name in graph._input_descriptors})


limits = RUNNER.new_context().op_support_limits()
serve("the reference", Graph, {key: value for key, value in limits.items() if f"without-{key}" not in FAULTS})
