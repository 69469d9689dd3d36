"""Progress on standard error, and results on standard output."""

import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import typer

from rlgdm.errors import abridged
from rlgdm.files.wording import money
from rlgdm.problems.family import Problem
from rlgdm.problems.loading import load_kernels

PLAIN_LINES = 5  # of progress for each stage, when standard error is not a terminal

Show = Callable[[str, float, str], None]  # a stage, the share done, and a note


@contextmanager
def progress_bar() -> Iterator[Show]:
    if not sys.stderr.isatty():
        shown: dict[str, int] = {}

        def show_line(stage: str, done: float, note: str) -> None:
            if int(done * PLAIN_LINES) > shown.get(stage, -1):
                shown[stage] = int(done * PLAIN_LINES)
                typer.echo(f"{stage} {done:4.0%}  {note}".rstrip(), err=True)

        yield show_line
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    label, note = (
        TextColumn(f"{{task.fields[{name}]}}", markup=False) for name in ("stage", "note")
    )
    columns = label, BarColumn(), TaskProgressColumn(), note
    with Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=5
    ) as bar:
        task = bar.add_task("", total=1, stage="", note="")
        yield lambda stage, done, note: bar.update(task, completed=done, stage=stage, note=note)


@contextmanager
def catching_ctrl_c() -> Iterator[threading.Event]:
    pressed = threading.Event()
    previous = signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, previous)


def print_table(headings: list[str], rows: list[list[str]], left: Collection[int] = (0,)) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    columns = (
        Column(each, justify="left" if at in left else "right", overflow="fold")
        for at, each in enumerate(headings)
    )
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    width = None if sys.stdout.isatty() else 10_000  # a file gets a line for each row
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


@cache  # so that it is said once
def _announce_compiling() -> None:
    typer.echo("Compiling for this machine, in 10 to 40 s. Later runs skip this.", err=True)


def load_kernels_aloud(problem: Problem, elementary: bool) -> None:
    """Say so if they must be compiled."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            _announce_compiling()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        load_kernels(problem, elementary)


def print_costs(heading: str, costs: dict[str, float], violations: list[str]) -> None:
    if costs:
        parts = " + ".join(f"{kind} {money(cost)}" for kind, cost in costs.items())
        heading += f", cost {money(sum(costs.values()))} ({parts})"
    typer.echo("\n  ".join([heading, *abridged(violations)]))
