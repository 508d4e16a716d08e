"""The Python child of the Node package: `python -m webnn_spec.js.server OPTIONS`.

A frame is a count, that many lengths, and the parts: JSON first, then its blobs. The numbers are
32 bits, little-endian. The first frame sent is the reason why the host cannot start, or empty.
"""

import json
import os
import signal
import struct
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, wraps
from typing import Any, BinaryIO

from webnn_runtime.api import Api
from webnn_runtime.buffers import VIEW_TYPES
from webnn_runtime.data_types import name_of, plain
from webnn_spec.inspection.options import warn_of_unknown_options
from webnn_spec.js.host import Host
from webnn_spec.js.wire import Blob
from webnn_spec.rendering.terminal import note, use_utf8


def serve(options: dict[str, Any], requests: BinaryIO, replies: BinaryIO) -> None:
    try:
        host = Host(_module(options), options.get("limits"))
    except (ValueError, OSError) as error:
        _write_frame(replies, [str(error).encode()])
        return
    computed = _count_computed(host.api)
    host.services["computed"] = lambda: computed
    if options.get("strict"):
        warn_of_unknown_options(host.api, partial(note, kind="webnn-spec"))
    if options.get("record"):
        host.services |= _recording_services(host.webnn)
    _write_frame(replies, [b""])
    while parts := _read_frame(requests):
        text, blobs = host.exchange(parts[0].decode(), parts[1:])
        _write_frame(replies, [text.encode(), *blobs])


def _module(options: dict[str, Any]) -> Any:
    spec, errata, kernels = options.get("spec"), options.get("errata", True), options.get("kernels")
    if spec is None and errata and kernels is None:
        # Already compiled, which saves seconds.
        import webnn_ref

        return webnn_ref
    from webnn_spec import load

    return load(spec, errata, kernels)


def _recording_services(webnn: Any) -> dict[str, Callable[..., Any]]:
    from webnn_spec.inspection.recording import Recording

    recording = Recording(webnn).__enter__()

    def read(label: str) -> list[Any]:
        values = recording.read(label)
        # Node 20 has no array of float16, and none has one of the narrower types.
        wide = plain(values).astype("float32") if values.dtype == "float16" else plain(values)
        kind = next(name for name, dtype in VIEW_TYPES.items() if dtype == wide.dtype)
        return [name_of(values.dtype), list(values.shape), kind, wide.tobytes()]

    return {
        "save": recording.save,
        "draw": recording.draw,
        "read": read,
        "firstNonFinite": recording.first_non_finite,
    }


def _count_computed(api: Api) -> Counter[str]:
    computed = Counter[str]()

    def counting(name: str, kernel: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(kernel)
        def counted(*arguments: Any, **keywords: Any) -> Any:
            computed[name] += 1
            return kernel(*arguments, **keywords)

        return counted

    for name, operator in api.operators.items():
        if operator.kernel in api.kernels:
            api.kernels[operator.kernel] = counting(name, api.kernels[operator.kernel])
    return computed


def _read_frame(stream: BinaryIO) -> list[Blob]:
    """Empty at the end of the stream."""
    with suppress(struct.error):
        (count,) = struct.unpack("<I", stream.read(4))
        return [stream.read(length) for length in struct.unpack(f"<{count}I", stream.read(4 * count))]
    return []


def _write_frame(stream: BinaryIO, parts: Sequence[Blob]) -> None:
    stream.write(struct.pack(f"<{len(parts) + 1}I", len(parts), *map(len, parts)))
    stream.writelines(parts)
    stream.flush()


def main() -> None:
    use_utf8()
    # Ctrl-C is for Node to handle. When Node ends, so does the input.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(BrokenPipeError), os.fdopen(os.dup(1), "wb") as replies:
        # What a kernel prints must not land among the replies.
        os.dup2(2, 1)
        serve(json.loads(sys.argv[1]), sys.stdin.buffer, replies)


if __name__ == "__main__":
    main()
