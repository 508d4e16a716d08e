"""The `webnn-spec` command. Each subcommand is a module of `commands` with `add_arguments` and `run`."""

import argparse
import atexit
import gc
import os
import signal
import sys
import traceback
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from importlib import import_module

from webnn_generator.inputs import note_input, noting_inputs
from webnn_generator.problems import UnusableInput
from webnn_spec.rendering.terminal import note, use_utf8
from webnn_spec.signals import StopRequest, stopping_on_request

COMMANDS = {
    "generate": "compile a spec into the package webnn_ref",
    "new": "write a proposal for a new operator, ready to edit",
    "run": "run case files",
    "trace": "show every step that a case takes",
    "inspect": "list or draw a graph's operators, and read their results",
    "check": "find defects in a spec",
    "diff": "show what behaves differently between two specs",
    "prove": "prove that no call is stuck or gives an invalid output",
    "review": "review a pull request: what it changes, breaks and fixes",
    "tests": "make a conformance suite",
    "compare": "compare a browser or another implementation with the spec",
    "wpt": "run web-platform-tests files",
    "pin": "move the pin and regenerate",
    "errata": "list the errata, or print them as a patch",
    "lsp": "run the language server for an editor",
    "play": "serve the playground",
    "site": "build the documentation site",
}
_INPUT_ARGUMENTS = ("base", "expectations", "kernels", "limits", "script")
_UNUSABLE, _OUR_FAULT, _SIGNALLED, _PIPE_CLOSED = 2, 3, 128, 141


def main(arguments: Sequence[str] | None = None) -> int:
    """0 is clean, 1 is findings, changes or failures, 2 is a wrong call or unusable input, 3 is our fault."""
    use_utf8()
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112  (else Windows runs ./git.exe)
    try:
        with stopping_on_request(), noting_inputs():
            status = _run(list(sys.argv[1:] if arguments is None else arguments))
            sys.stdout.flush()
        return status
    except KeyboardInterrupt as stop:
        return _SIGNALLED + (stop.number if isinstance(stop, StopRequest) else signal.SIGINT)
    except BrokenPipeError:
        # Python flushes again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (UnusableInput, OSError) as error:
        reason = (
            f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        )
        note(str(reason), "webnn-spec")
        return _UNUSABLE
    except Exception as error:
        if os.environ.get("WEBNN_SPEC_TRACEBACK"):
            traceback.print_exc()
        note(f"no answer, which says nothing of the spec: {_fault(error)}", "webnn-spec")
        return _OUR_FAULT


def _fault(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "memory ran out"
    if isinstance(error, BrokenExecutor):
        return "a worker process was killed, perhaps for lack of memory"
    return f"our bug, {error!r} (WEBNN_SPEC_TRACEBACK=1 shows where)"


def _run(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="webnn-spec", description="The W3C Web Neural Network API specification, made executable."
    )
    parser.add_argument("--version", action="store_true", help="show the version and the pinned commit")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if arguments[:1] == [name]:
            import_module(f"webnn_spec.commands.{name}").add_arguments(subparser)
    options = parser.parse_args(arguments)
    if options.version:
        print(_version())
        return 0
    if options.command is None:
        parser.error("name a command")
    _note_named_inputs(options)
    # By default it rescans the model again and again. A review keeps nearly all that it makes.
    gc.set_threshold(1_000_000 if options.command in ("check", "diff", "lsp", "review") else 20_000, 100, 100)
    atexit.register(gc.freeze)  # else Python spends most of a second on freeing it all
    status: int = import_module(f"webnn_spec.commands.{options.command}").run(options)
    return status


def _note_named_inputs(options: argparse.Namespace) -> None:
    """Specs and cases are noted where they are read, with the files that they bring in."""
    for name in _INPUT_ARGUMENTS:
        if path := getattr(options, name, None):
            note_input(path)


def _version() -> str:
    from importlib.metadata import version

    from webnn_generator.pin import current_pin

    return f"webnn-spec {version('webnn-spec')} ({current_pin().repository} at {current_pin().commit})"
