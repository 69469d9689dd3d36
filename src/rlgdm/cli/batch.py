"""Many solves through one executor, for `solve` and `bench`. One that fails stops no other."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import typer

import rlgdm
from rlgdm import executors
from rlgdm.api import MOST_THREADS, Preset
from rlgdm.errors import InputError
from rlgdm.outputs import EDITABLE
from rlgdm.problems.family import Problem
from rlgdm.problems.writing import kept_aside
from rlgdm.records import Record

from . import receipts
from .display import catching_ctrl_c, load_kernels_aloud, progress_bar
from .files import read_aloud, read_plan_aloud, require_outputs, write_outputs
from .options import Search
from .receipts import Summary

POLL_SECONDS = 0.1
BAD_INPUT, FAILED, STOPPED = "bad input", "failed", "not solved"
CUT_SHORT = "stopped early"


@dataclass
class Job:
    """One solve. `summary` says how it ended."""

    name: str
    path: Path
    seed: int
    outputs: list[Path]
    start: Path | None = None
    summary: Summary = field(default_factory=lambda: Summary(status=STOPPED))
    note: str = ""


@dataclass(frozen=True)
class Task:
    """All that a worker needs, so that it reads no file."""

    problem: Problem
    start: Record | None
    options: dict[str, Any]  # of `rlgdm.solve`

    def __call__(self, threads: int) -> tuple[rlgdm.Result[Any], bool]:
        """Also tells whether it was cut short."""
        options: dict[str, Any] = self.options | {"threads": threads, "start": self.start}
        result = rlgdm.solve(self.problem, callback=lambda _: executors.asked_to_stop(), **options)
        return result, executors.asked_to_stop()


@contextmanager
def _alone(job: Job) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        expected = isinstance(error, InputError)
        job.summary = Summary(status=BAD_INPUT if expected else FAILED)
        fault = str(error) if expected else f"{job.path}: {type(error).__name__}: {error}"
        typer.echo(f"error: {fault}", err=True)


def _unfinished(
    jobs: list[Job], options: dict[str, Any], file_format: str | None, inputs: list[Path]
) -> Iterator[tuple[Job, Task, str]]:
    inputs = [*inputs, *{path for job in jobs for path in (job.path, job.start) if path}]
    problems: dict[Path, Problem] = {}
    for job in jobs:
        with _alone(job):
            if job.path not in problems:
                problems[job.path] = read_aloud(job.path, file_format, named=True)
            problem = problems[job.path]
            require_outputs(problem, job.outputs, inputs)
            start = read_plan_aloud(job.start, problem) if job.start else None
            task = Task(problem, start, options | {"seed": job.seed})
            key = receipts.key_of(problem, start, task.options)
            if not (found := receipts.finished(job.outputs, key)):
                yield job, task, key
                continue
            job.summary, changed = found
            job.note = "from an earlier run" + "; its file has changed since" * changed


def _keep(job: Job, key: str, result: rlgdm.Result[Any], cut_short: bool) -> None:
    for path in job.outputs:
        if path.suffix.lower() not in EDITABLE and receipts.is_edited(path):  # else its writer does
            typer.echo(f"kept your edits of {path} as {kept_aside(path)}", err=True)
    receipts.forget(job.outputs)
    for line in write_outputs(result, job.outputs):
        typer.echo(line, err=True)
    job.summary, job.note = Summary.of(result), CUT_SHORT * cut_short
    if not cut_short:
        receipts.record(job.outputs, key, job.summary)


def run(
    jobs: list[Job],
    search: Search,
    file_format: str | None,
    cluster: str | None,
    default_threads: Callable[[int], int],
) -> None:
    """`default_threads` is given the number of solves."""
    keywords = search.keywords(min(job.seed for job in jobs))
    due = list(_unfinished(jobs, keywords, file_format, search.inputs))
    if not due:
        return
    usual = min(default_threads(len(due)), MOST_THREADS) if cluster is None else 1
    threads = search.threads or usual
    for _, task, _ in due if cluster is None else []:  # once, and not in each process
        load_kernels_aloud(task.problem, search.preset == Preset.PAPER)
    count = min(max(executors.usable_cores() // threads, 1), len(due))
    with (
        executors.workers(count, cluster) as workers,
        catching_ctrl_c() as pressed,
        progress_bar() as show,
    ):
        running: dict[Future[Any], tuple[Job, Task, str]] = {
            workers.executor.submit(each[1], threads): each for each in due
        }
        while running:
            if pressed.is_set():
                running = {each: running[each] for each in running if not each.cancel()}
                if workers.stop:
                    workers.stop()
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                job, task, key = running.pop(future)
                with _alone(job):
                    result, cut_short = future.result()
                    _keep(job, key, replace(result, data=task.problem), cut_short)
            done = len(due) - len(running)
            show("solving", done / len(due), f"{done} of {len(due)}")


def exit_status(jobs: list[Job]) -> int:
    if any(job.summary.status == BAD_INPUT for job in jobs):
        return 2
    return 0 if all(job.summary.feasible for job in jobs) else 1
