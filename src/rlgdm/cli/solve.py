"""The commands `solve`, `check` and `example`."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

import rlgdm
from rlgdm.api import Preset
from rlgdm.engine.controllers import ControllerName
from rlgdm.errors import abridged
from rlgdm.files.documents import require_output
from rlgdm.problems import FAMILIES
from rlgdm.problems.family import Problem

from . import options
from .display import load_kernels_aloud, money, print_costs, progress_bar


@contextmanager
def _catching_ctrl_c() -> Iterator[threading.Event]:
    pressed = threading.Event()
    previous = signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, previous)


def _problem_in(path: Path) -> Problem | None:
    with suppress(rlgdm.InputError):
        return rlgdm.read(path)
    return None


def solve(
    problem: options.ProblemFile,
    seconds: options.Seconds = None,
    steps: options.Steps = None,
    threads: options.Threads = None,
    seed: options.Seed = 0,
    start: Annotated[Path | None, typer.Option(help="A plan to go on from.")] = None,
    out: Annotated[list[Path] | None, typer.Option(help="Where to write the plan (.json).")] = None,
    controller: Annotated[
        ControllerName, typer.Option(case_sensitive=False, help="What chooses each step.")
    ] = ControllerName.LEARNED,
    model: options.ModelFolder = None,
    preset: options.PresetName = None,
    file_format: options.Format = None,
) -> None:
    """Search for the cheapest plan. Ctrl-C stops early and keeps the best so far."""
    data = rlgdm.read(problem, file_format)
    for path in out or []:
        require_output(path, problem, *filter(None, [start]), *(model.glob("*") if model else []))
        if _problem_in(path):
            raise rlgdm.InputError(f"{path}: holds a problem; write the plan to another file")
    first = None if start is None else rlgdm.read_plan(start, data)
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
        for path in out or []:
            result.write(path)

    print_costs(f"{result.status} after {result.seconds:.1f} s", result.costs, result.violations)
    if result.cost is not None:
        if result.reasons:
            typer.echo("\n  ".join(["no plan exists, because", *abridged(result.reasons)]))
        if result.lower_bound is not None and result.status != rlgdm.Status.OPTIMAL:
            typer.echo(f"no feasible plan costs less than {money(result.lower_bound)}")
        summary, *details = result.plan.describe()
        summary = "\n".join([summary, *(result.report.describe() if result.report else [])])
        if others := [each.describe() for each in result.alternatives]:
            summary = "\n  ".join([f"{summary}\nthe next best depots, by estimate:", *others])
        typer.echo("\n".join([summary, *([f"wrote {path}" for path in out] if out else details)]))
    raise typer.Exit(0 if result.feasible else 1)


def check(
    problem: options.ProblemFile,
    plan: Annotated[Path, typer.Argument(help="The plan's file.")],
    file_format: options.Format = None,
) -> None:
    """Cost a plan, and list the rules that it breaks."""
    verdict = rlgdm.check(rlgdm.read(problem, file_format), plan)
    print_costs("feasible" if verdict.feasible else "not feasible", verdict.costs, [])
    for violation in verdict.violations:
        typer.echo(f"  {violation}")
    if verdict.report:
        typer.echo("\n".join(verdict.report.describe()))
    raise typer.Exit(0 if verdict.feasible else 1)


def example(
    kind: Annotated[str, typer.Argument(help=" or ".join(FAMILIES))],
    path: Annotated[Path, typer.Argument(help="A new file to write (.json).")],
    size: Annotated[
        int, typer.Option(help="The number of customers, staff, jobs, nodes or agents.")
    ] = 100,
    seed: options.Seed = 0,
) -> None:
    """Write a generated problem, which also shows the file format."""
    require_output(path)
    problem = rlgdm.example(kind, size, seed)
    if path.exists() and path.stat().st_size and _problem_in(path) != problem:
        raise rlgdm.InputError(f"{path}: exists, and may be your own work; name a new file")
    problem.write(path)
    typer.echo(f"wrote {path}")
