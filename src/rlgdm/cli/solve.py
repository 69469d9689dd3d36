"""The command `solve`."""

from pathlib import Path
from typing import Annotated, NoReturn

import typer

import rlgdm
from rlgdm.api import Preset
from rlgdm.engine.controllers import ControllerName
from rlgdm.errors import abridged
from rlgdm.executors import usable_cores
from rlgdm.files.wording import money
from rlgdm.problems.family import Problem

from . import batch, options, scenarios
from .display import catching_ctrl_c, load_kernels_aloud, print_costs, progress_bar
from .files import read_aloud, read_plan_aloud, require_outputs, write_outputs


def solve(
    problems: Annotated[
        list[Path],
        typer.Argument(help="Each a workbook, a folder of CSV files, JSON, or a benchmark."),
    ],
    seconds: options.Seconds = None,
    steps: options.Steps = None,
    threads: options.Threads = None,
    seed: options.Seed = 0,
    start: Annotated[Path | None, typer.Option(help="A plan to go on from.")] = None,
    out: options.Outputs = None,
    controller: options.Controller = ControllerName.LEARNED,
    model: options.ModelFolder = None,
    preset: options.PresetName = None,
    file_format: options.Format = None,
    cluster: options.Cluster = None,
) -> None:
    """Search for the cheapest plan. Ctrl-C stops early and keeps the best so far.

    Several problems share the cores, and end with a table. --out is then a folder, or a path
    with {name} in it, and a rerun skips what is finished.
    """
    search = options.Search(seconds, steps, threads, controller, model, preset)
    named = scenarios.NAME in str(start) or any(map(scenarios.is_pattern, out or []))
    if len(problems) == 1 and cluster is None and not named:
        _solve_one(read_aloud(problems[0], file_format), search, seed, start, out)
    if not out:
        typer.echo("note: without --out, only the costs are shown and no plan is kept", err=True)
    jobs = scenarios.jobs_for(problems, seed, out or [], start)
    batch.run(jobs, search, file_format, cluster, lambda count: max(usable_cores() // count, 1))
    scenarios.print_comparison(jobs)
    raise typer.Exit(batch.exit_status(jobs))


def _solve_one(
    data: Problem, search: options.Search, seed: int, start: Path | None, out: list[Path] | None
) -> NoReturn:
    require_outputs(data, out, [*filter(None, [start]), *search.inputs])
    first = None if start is None else read_plan_aloud(start, data)
    keywords = search.keywords(seed)
    load_kernels_aloud(data, search.preset == Preset.PAPER)

    with catching_ctrl_c() as pressed:
        with progress_bar() as show:

            def report(progress: rlgdm.Progress) -> bool:
                best = "none yet" if progress.cost is None else money(progress.cost)
                show("searching", progress.done, f"{progress.seconds:.1f} s, best {best}")
                return pressed.is_set()

            result = rlgdm.solve(data, start=first, callback=report, **keywords)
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
