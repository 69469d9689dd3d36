"""The command `bench`: a folder of instances against its best-known values."""

import csv
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer

import rlgdm
from rlgdm.api import Preset
from rlgdm.engine.controllers import ControllerName
from rlgdm.errors import InputError
from rlgdm.files.disk import naming, read_text
from rlgdm.files.numbers import number

from . import options
from .display import load_kernels_aloud, money, progress_bar

LIST_FILE = "best-known.csv"
NOT_PROBLEMS = {".csv", ".md", ".sol"}


def best_known(folder: Path) -> dict[str, float]:
    """From the folder's list, or that of the folder above."""
    path = folder / LIST_FILE
    if not path.exists() and (folder.resolve().parent / LIST_FILE).exists():
        path = folder.resolve().parent / LIST_FILE
    with naming(path):
        rows = [
            (line, [cell.strip() for cell in row])
            for line, row in enumerate(csv.reader(read_text(path).splitlines()), start=1)
            if "".join(row).strip()
        ]
        header = [cell.lower() for cell in rows[0][1]] if rows else []
        if not {"instance", "best_known"} <= set(header):
            raise InputError("the first line must name the columns instance,best_known")
        values: dict[str, float] = {}
        for line, cells in rows[1:]:
            if len(cells) != len(header):
                raise InputError(f"line {line}: expected {len(header)} values, with commas between")
            row = dict(zip(header, cells, strict=True))
            value = number(row["best_known"], line, "best_known")
            if value <= 0 or values.setdefault(row["instance"], value) != value:
                raise InputError(f"line {line}: {row['instance']} needs one value, above 0")
    return values


def instances(folder: Path, pattern: str) -> list[tuple[Path, float]]:
    known = best_known(folder)
    with naming(folder):
        files = sorted(path for path in folder.iterdir() if path.match(pattern or "*"))
        listed = [path for path in files if path.stem in known and path.suffix not in NOT_PROBLEMS]
        if not listed:
            raise InputError(f"no file that matches {pattern} is listed in {LIST_FILE}")
    return [(path, known[path.stem]) for path in listed]


def _print_table(results: list[tuple[str, float, list[rlgdm.Result[Any]]]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    headings = ["best known", "best found", "mean gap", "seconds", "feasible"]
    table = Table("instance", *(Column(each, justify="right") for each in headings), box=None)
    gaps, runs = [], sum(len(each) for _, _, each in results)
    for name, known, seeds in results:
        costs = [result.cost for result in seeds if result.feasible and result.cost is not None]
        gaps += [cost / known - 1 for cost in costs]
        found = [money(min(costs)), f"{fmean(costs) / known - 1:z.3%}"] if costs else ["-", "-"]
        seconds = fmean(result.seconds for result in seeds)
        table.add_row(name, money(known), *found, f"{seconds:.1f}", f"{len(costs)}/{len(seeds)}")
    table.add_row("mean", "", "", f"{fmean(gaps):z.3%}" if gaps else "-", "", f"{len(gaps)}/{runs}")
    Console(markup=False, emoji=False, highlight=False).print(table)


def bench(
    folder: Annotated[Path, typer.Argument(help=f"Instances, and a {LIST_FILE}.")],
    seconds: options.Seconds = None,
    steps: options.Steps = None,
    threads: options.Threads = None,
    seeds: Annotated[int, typer.Option(min=1, help="Run seeds 1 to this.")] = 3,
    match: Annotated[str, typer.Option(help="Only files named like this, as in '*-10-*'.")] = "*",
    controller: Annotated[
        ControllerName, typer.Option(case_sensitive=False)
    ] = ControllerName.LEARNED,
    model: options.ModelFolder = None,
    preset: options.PresetName = None,
    file_format: options.Format = None,
) -> None:
    """Solve every instance in a folder over several seeds, and print the gaps."""
    problems = [
        (p.stem, known, rlgdm.read(p, file_format)) for p, known in instances(folder, match)
    ]
    weights = None if model is None else rlgdm.Model.load(model)
    for _, _, problem in problems:
        load_kernels_aloud(problem.kind, preset == Preset.PAPER)
    results = []
    with progress_bar() as show:
        for index, (name, known, problem) in enumerate(problems):
            show("solving", index / len(problems), name)
            runs = [
                rlgdm.solve(
                    problem,
                    seconds,
                    steps=steps,
                    threads=threads,
                    seed=seed,
                    controller=controller,
                    model=weights,
                    preset=preset,
                )
                for seed in range(1, seeds + 1)
            ]
            results.append((name, known, runs))
    _print_table(results)
    raise typer.Exit(0 if all(run.feasible for _, _, runs in results for run in runs) else 1)
