"""The safetensors files that hold the large tensors of a case file."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from webnn_generator.inputs import note_input
from webnn_generator.problems import UnusableInput
from webnn_runtime.data_types import Array

_READ_TYPES = ("F16", "BF16", "F32", "F64", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64")


class TensorFiles:
    """Those of one folder. Each is opened once, since that reads the header of every tensor."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opened: dict[str, Any] = {}

    def read(self, name: str, key: str) -> Array:
        """Raises a ValueError with the cause."""
        import ml_dtypes  # noqa: F401  (it gives NumPy bfloat16)
        from safetensors import SafetensorError, safe_open

        try:
            if name not in self._opened:
                note_input(self._folder / name)
                self._opened[name] = safe_open(self._folder / name, "numpy")
            if (kind := self._opened[name].get_slice(key).get_dtype()) not in _READ_TYPES:
                raise ValueError(f"its type is {kind}; save it as one of {', '.join(_READ_TYPES)}")
            array: Array = self._opened[name].get_tensor(key)
        except (OSError, SafetensorError) as error:
            raise ValueError(str(error)) from None
        return array.astype(np.float32) if kind == "BF16" else array


def key_of(array: Array) -> str:
    """A digest, so that no case can be given another's tensor, and so that an edit shows."""
    digest = hashlib.sha256(f"{array.dtype} {array.shape}".encode())
    digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


def as_file(tensors: Mapping[str, Array]) -> bytes:
    from safetensors.numpy import save

    return save(dict(tensors))


def require_replaceable(path: Path, case_file: Path) -> None:
    """It must be as we wrote it, and no other case file may need it."""
    if not os.path.lexists(path):
        return
    mention = f'"file": {json.dumps(path.name)}'.encode()
    users = [
        other for other in path.parent.glob("*.json") if other.is_file() and mention in other.read_bytes()
    ]
    others = [user for user in users if not (case_file.exists() and user.samefile(case_file))]
    remedy = f"choose another name than {case_file.name}"
    if not _is_ours(path, is_used=len(others) < len(users)):
        raise UnusableInput(f"{path} is in the way, and is not as webnn-spec wrote it; {remedy}")
    if others:
        raise UnusableInput(f"{path} holds the tensors of {others[0]}; {remedy}")


def _is_ours(path: Path, *, is_used: bool) -> bool:
    from safetensors import SafetensorError, safe_open

    with suppress(OSError, SafetensorError), safe_open(path, "numpy") as stored:
        keys = stored.keys()
        # Format 1 numbered the tensors.
        if is_used and set(keys) == set(map(str, range(len(keys)))):
            return True
        has_digests = all(re.fullmatch("[0-9a-f]{16}", key) for key in keys)
        return bool(keys) and has_digests and all(key == key_of(stored.get_tensor(key)) for key in keys)
    return False
