"""The `rehang` program. Each command imports what it needs when it runs, so that all start fast."""

import atexit
import errno
import gc
import io
import logging
import os
import sys
from importlib import import_module

import typer

from rehang.treebank.errors import RehangError

_GROUPS = {
    "studies": ("demo", "ablate", "advise", "compare", "curve"),
    "results": ("plot", "report"),
    "annotation": ("audit", "agree", "review", "correct"),
    "parsing": ("train", "parse", "score"),
    "treebanks": ("list", "fetch", "inspect", "search", "convert", "transform"),
}
COMMANDS = {name: f"rehang.cli.{group}.{name}" for group in _GROUPS for name in _GROUPS[group]}
"""The module of each command."""


def _root(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    """What an annotation choice costs a dependency parser, and where a treebank is wrong."""
    if version:
        from importlib import metadata

        print(f"rehang {metadata.version('rehang')}")


def build_app(wanted: str = "") -> typer.Typer:
    """The program with only the `wanted` command, or with all of them if there is no such."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_root)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        app.command(name)(import_module(COMMANDS[name]).command)
    return app


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, as a progress bar puts its own stream there.
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    # Rehang runs processes side by side; starting BLAS threads would only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A treebank is millions of tuples and no cycles: collecting often, or at exit, is wasted time.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    log = logging.getLogger("rehang")
    log.handlers = [_Messages()]
    log.setLevel(logging.INFO)
    try:
        build_app(*arguments[:1])(arguments, prog_name="rehang")
    except RehangError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        cure = "Free some space" if error.errno == errno.ENOSPC else "Check the path and its rights"
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}. {cure}, then repeat the command.")
