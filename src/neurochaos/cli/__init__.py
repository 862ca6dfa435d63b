"""The command line. Each command's module has `add_arguments(parser)` and `run(args)`.

The modules import nothing heavy until `run`, so that `--help` answers at once.
"""

import argparse
import gc
import os
import signal
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

from neurochaos import __version__
from neurochaos.cli.interrupts import handled_by

COMMANDS = {
    "open": "label in the browser, and watch the rest follow",
    "suggest": "pick the rows that are most worth labelling",
    "label": "learn from the labelled rows and label the rest",
    "audit": "check a sample of the answers, and find those that need no check",
    "predict": "label new data with a saved model",
    "teach": "add examples or classes to a saved model, or remove a class",
    "info": "describe a saved model",
    "evaluate": "on fully labelled data, measure accuracy by the number of labels",
    "reproduce": "redraw the figures of the 2019 paper, and write their numbers",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see `{self.prog} --help`.\n")


def build_parser() -> argparse.ArgumentParser:
    """The parser of all commands."""
    parser = _Parser(
        prog="neurochaos",
        description="Sort rows or files into classes, give them tags or find the rare few, "
        "from a handful of labels.",
        epilog="Start with: neurochaos label YOUR_FILE.csv",
    )
    parser.add_argument("--version", action="version", version=f"neurochaos {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        module = import_module(f"neurochaos.cli.{name}")
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(
            name, help=summary, description=description, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Bad input gets a sentence, not a traceback."""
    parser = build_parser()
    args = parser.parse_args(argv)
    args.words = list(sys.argv[1:] if argv is None else argv)
    if "run" not in args:
        parser.print_help(sys.stderr)
        return 2
    try:
        with _process_settings():
            args.run(args)
            sys.stdout.flush()
    except BrokenPipeError:  # as in `| head`; Python would complain again as it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return _fail("Stopped; no file was left half written.", 130)
    except MemoryError:
        return _fail("There is not enough memory for this input.")
    except (EOFError, zlib.error):
        return _fail("The packed file is damaged or cut short.")
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except (ValueError, ImportError) as error:
        return _fail(str(error))
    return 0


def _fail(message: str, status: int = 1) -> int:
    print("neurochaos:", *message.splitlines(), file=sys.stderr)
    return status


@contextmanager
def _process_settings() -> Iterator[None]:
    """Clean up on `kill` as on Ctrl-C, and collect garbage less often.

    Imports and blocks of rows make millions of objects with no cycles, and searching them again
    and again takes a third of the time.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        with handled_by(signal.default_int_handler, signal.SIGTERM):
            yield
    finally:
        gc.set_threshold(*thresholds)
