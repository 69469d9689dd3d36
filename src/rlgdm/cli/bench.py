"""The command `bench`: a folder of instances against its best-known values."""

import csv
import re
from collections.abc import Iterator
from itertools import product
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
from rlgdm.files.wording import money

from . import options
from .display import load_kernels_aloud, progress_bar

LIST_FILE = "best-known.csv"
HEADER_WITHIN = 20  # lines, so that a title may stand above it
NOT_PROBLEMS = {".csv", ".md", ".sol"}


def _listed(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Each row's line, instance and value, from the header down."""
    for top, delimiter in product(range(min(len(lines), HEADER_WITHIN)), ",;\t|"):
        rows = csv.reader(lines[top:], delimiter=delimiter)
        header = [re.sub(r"[ -]", "_", cell.strip().lower()) for cell in next(rows)]
        if {"instance", "best_known"} <= set(header):
            for cells in filter(lambda cells: "".join(cells).strip(), rows):
                if len(cells) != len(header):
                    raise InputError(f"line {top + rows.line_num}: expected {len(header)} values")
                row = dict(zip(header, map(str.strip, cells), strict=True))
                yield top + rows.line_num, row["instance"], row["best_known"]
            return
    raise InputError("no line names the columns instance and best_known")


def best_known(folder: Path) -> dict[str, float]:
    """From the folder's list, or that of the folder above."""
    path = folder / LIST_FILE
    if not path.exists() and (folder.resolve().parent / LIST_FILE).exists():
        path = folder.resolve().parent / LIST_FILE
    values: dict[str, float] = {}
    with naming(path):
        for line, name, word in _listed(read_text(path).splitlines()):
            value = number(word, line, "best_known")
            if value <= 0 or values.setdefault(name, value) != value:
                raise InputError(f"line {line}: {name} needs one value, above 0")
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
        load_kernels_aloud(problem, preset == Preset.PAPER)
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
