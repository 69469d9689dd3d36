"""The command line. Exit status: 0 a feasible plan, 1 none, 2 bad input."""

import atexit
import gc
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from rlgdm.errors import InputError

from .bench import bench
from .compiling import compile_kernels
from .plans import check, compare
from .problems import convert, example
from .solve import solve
from .train import train

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (example, solve, check, compare, convert, bench, train):
    app.command()(command)
app.command("compile")(compile_kernels)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"rlgdm {version('rlgdm')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show it.")] = False,
) -> None:
    """Plan depots and routes, rosters and shop schedules with RLG-DM."""


def main() -> None:
    # Otherwise the collector slows start-up and exit by walking Numba's many objects.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app()
    except InputError as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(2)
    except ChildProcessError as error:
        sys.exit(f"error: {error}")
