"""The command `solve`."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import rlgdm
from rlgdm.api import Preset
from rlgdm.engine.controllers import ControllerName
from rlgdm.errors import abridged
from rlgdm.files.wording import money

from . import options
from .display import load_kernels_aloud, print_costs, progress_bar
from .files import read_aloud, read_plan_aloud, require_outputs, write_outputs


@contextmanager
def _catching_ctrl_c() -> Iterator[threading.Event]:
    pressed = threading.Event()
    previous = signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, previous)


def solve(
    problem: options.ProblemFile,
    seconds: options.Seconds = None,
    steps: options.Steps = None,
    threads: options.Threads = None,
    seed: options.Seed = 0,
    start: Annotated[Path | None, typer.Option(help="A plan to go on from.")] = None,
    out: options.Outputs = None,
    controller: Annotated[
        ControllerName, typer.Option(case_sensitive=False, help="What chooses each step.")
    ] = ControllerName.LEARNED,
    model: options.ModelFolder = None,
    preset: options.PresetName = None,
    file_format: options.Format = None,
) -> None:
    """Search for the cheapest plan. Ctrl-C stops early and keeps the best so far."""
    data = read_aloud(problem, file_format)
    require_outputs(data, out, [*filter(None, [start]), *(model.glob("*") if model else [])])
    first = None if start is None else read_plan_aloud(start, data)
    weights = None if model is None else rlgdm.Model.load(model)
    load_kernels_aloud(data, preset == Preset.PAPER)

    with _catching_ctrl_c() as pressed:
        with progress_bar() as show:

            def report(progress: rlgdm.Progress) -> bool:
                best = "none yet" if progress.cost is None else money(progress.cost)
                show("searching", progress.done, f"{progress.seconds:.1f} s, best {best}")
                return pressed.is_set()

            result = rlgdm.solve(
                data,
                seconds,
                steps=steps,
                threads=threads,
                seed=seed,
                start=first,
                controller=controller,
                model=weights,
                preset=preset,
                callback=report,
            )
        written = write_outputs(result, out)

    print_costs(f"{result.status} after {result.seconds:.1f} s", result.costs, result.violations)
    if result.cost is not None:
        if result.reasons:
            typer.echo("\n  ".join(["no plan exists, because", *abridged(result.reasons)]))
        if result.lower_bound and result.status != rlgdm.Status.OPTIMAL:
            typer.echo(f"no feasible plan costs less than {money(result.lower_bound)}")
        summary, *details = result.plan.describe()
        summary = "\n".join([summary, *(result.report.describe() if result.report else [])])
        if others := [each.describe() for each in result.alternatives]:
            summary = "\n  ".join([f"{summary}\nthe next best depots, by estimate:", *others])
        typer.echo("\n".join([summary, *([] if out else details)]))
    for line in written:
        typer.echo(line)
    raise typer.Exit(0 if result.feasible else 1)
