"""The command `bench`: a folder of instances against its best-known values."""

import re
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from rlgdm.engine.controllers import ControllerName
from rlgdm.errors import InputError
from rlgdm.executors import usable_cores
from rlgdm.files.disk import naming, read_text
from rlgdm.files.numbers import number
from rlgdm.files.tables.csv_files import sheet_of
from rlgdm.files.tables.sheets import MOST_ROWS, Row, header_at
from rlgdm.files.wording import money

from . import batch, options
from .batch import Job
from .display import print_table
from .files import NOT_PROBLEMS

LIST_FILE = "best-known.csv"
COLUMNS = ("instance", "best_known")


def _headings(row: Row) -> dict[str, int]:
    return {re.sub(r"[ -]", "_", str(cell).strip().lower()): at for at, cell in row.cells.items()}


def _fit(row: Row) -> int:
    return len(_headings(row).keys() & COLUMNS)


def _listed(path: Path) -> Iterator[tuple[int, str, str]]:
    """Each row's line, instance and value, from the header down."""
    rows = sheet_of(path, read_text(path)).load(_fit, MOST_ROWS).filled
    fit, top = header_at(rows, _fit)
    if fit < len(COLUMNS):
        raise InputError(f"no line names the columns {' and '.join(COLUMNS)}")
    columns = _headings(rows[top])
    for line, cells in rows[top + 1 :]:
        if max(cells) > max(columns.values()):
            raise InputError(f"line {line}: more values than columns")
        name, value = (str(cells.get(columns[each], "")).strip() for each in COLUMNS)
        yield line, name, value


def best_known(folder: Path) -> dict[str, float]:
    """From the folder's list, or that of the folder above."""
    path = folder / LIST_FILE
    if not path.exists() and (folder.resolve().parent / LIST_FILE).exists():
        path = folder.resolve().parent / LIST_FILE
    values: dict[str, float] = {}
    with naming(path):
        for line, name, word in _listed(path):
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


def _print_gaps(results: list[tuple[float, list[Job]]]) -> None:
    rows, gaps = [], []
    for known, every in results:
        jobs = [job for job in every if job.note != batch.CUT_SHORT and job.summary.kind]
        costs = [job.summary.cost for job in jobs if job.summary.cost is not None]
        gaps += [cost / known - 1 for cost in costs]
        found = [money(min(costs)), f"{fmean(costs) / known - 1:z.3%}"] if costs else ["-", "-"]
        seconds = f"{fmean(job.summary.seconds or 0 for job in jobs):.1f}" if jobs else "-"
        rows.append([every[0].name, money(known), *found, seconds, f"{len(costs)}/{len(every)}"])
    runs = sum(len(jobs) for _, jobs in results)
    rows.append(["mean", "", "", f"{fmean(gaps):z.3%}" if gaps else "-", "", f"{len(gaps)}/{runs}"])
    print_table(["instance", "best known", "best found", "mean gap", "seconds", "feasible"], rows)


def bench(
    folder: Annotated[Path, typer.Argument(help=f"Instances, and a {LIST_FILE}.")],
    seconds: options.Seconds = None,
    steps: options.Steps = None,
    threads: options.Threads = None,
    seeds: Annotated[int, typer.Option(min=1, help="Run seeds 1 to this.")] = 3,
    match: Annotated[str, typer.Option(help="Only files named like this, as in '*-10-*'.")] = "*",
    controller: options.Controller = ControllerName.LEARNED,
    model: options.ModelFolder = None,
    preset: options.PresetName = None,
    file_format: options.Format = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the plans. A rerun skips those that it has.")
    ] = None,
    cluster: options.Cluster = None,
) -> None:
    """Solve every instance in a folder over several seeds, and print the gaps."""
    listed = instances(folder, match)
    if out:
        with naming(out):
            out.mkdir(parents=True, exist_ok=True)

    def job(path: Path, seed: int) -> Job:
        return Job(path.stem, path, seed, [out / f"{path.name}-seed-{seed}.json"] if out else [])

    results = [(known, [job(path, seed + 1) for seed in range(seeds)]) for path, known in listed]
    jobs = [each for _, runs in results for each in runs]
    search = options.Search(seconds, steps, threads, controller, model, preset)
    batch.run(jobs, search, file_format, cluster, lambda _: usable_cores())
    _print_gaps(results)
    raise typer.Exit(batch.exit_status(jobs))
