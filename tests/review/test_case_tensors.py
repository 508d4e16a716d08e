"""Tensors that are odd, or very many, are read or refused at once."""

import json
import struct

import numpy as np
import pytest
import safetensors
from safetensors.numpy import save_file

from tests.support import run_command
from webnn_spec.engine.case_files import read_cases


def case_file(folder, tensors):
    inputs = {name: {"dataType": "float32"} | tensor for name, tensor in tensors.items()}
    (folder / "case.json").write_text(json.dumps({"inputs": inputs, "calls": []}))
    return folder / "case.json"


def stored_as(folder, kind, data):
    header = json.dumps({"t": {"dtype": kind, "shape": [2], "data_offsets": [0, len(data)]}}).encode()
    (folder / "t.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + data)
    return case_file(folder, {"x": {"shape": [2], "data": {"file": "t.safetensors", "tensor": "t"}}})


def test_bfloat16_is_read(tmp_path):
    ((_, case),) = read_cases(stored_as(tmp_path, "BF16", b"\x80\x3f\x20\xc0"))
    assert case["inputs"]["x"]["data"].tolist() == [1, -2.5]


@pytest.mark.parametrize(
    ("kind", "size"), [("F8_E4M3", 2), ("F8_E5M2", 2), ("F8_E8M0", 2), ("F4", 1), ("BOOL", 2), ("C64", 16)]
)
def test_another_type_is_refused_by_name(tmp_path, capsys, kind, size):
    status, _, errors = run_command(capsys, "run", stored_as(tmp_path, kind, bytes(size)))
    assert (status, f"its type is {kind}" in errors) == (2, True)


def test_a_file_of_many_tensors_is_opened_once(tmp_path, monkeypatch):
    names, opened, open_file = list(map(str, range(50))), [], safetensors.safe_open
    save_file({name: np.float32([name]) for name in names}, tmp_path / "t.safetensors")
    monkeypatch.setattr(safetensors, "safe_open", lambda *given: opened.append(given) or open_file(*given))
    tensors = {name: {"shape": [1], "data": {"file": "t.safetensors", "tensor": name}} for name in names}
    ((_, case),) = read_cases(case_file(tmp_path, tensors))
    assert ([tensor["data"][0] for tensor in case["inputs"].values()], len(opened)) == (list(range(50)), 1)


@pytest.mark.parametrize(
    ("shape", "cause"),
    [([2] * 25_000, "limit of 256"), ([2**31] * 200_000, "limit of 256"), ([10**99] * 99, "needs far more")],
)
def test_a_vast_shape_is_refused(tmp_path, capsys, shape, cause):
    status, _, errors = run_command(capsys, "run", case_file(tmp_path, {"x": {"shape": shape, "data": [1]}}))
    assert (status, cause in errors) == (2, True)
