"""The commands `example` and `convert`."""

from pathlib import Path
from typing import Annotated

import typer

import rlgdm
from rlgdm.problems import FAMILIES
from rlgdm.problems.family import Problem
from rlgdm.problems.reading import problem_in
from rlgdm.problems.writing import require_problem_path, write_problem

from . import options
from .files import read_aloud, wrote

USUAL_SIZE = 100

Target = Annotated[
    Path, typer.Argument(help="An .xlsx or .json file, or a folder (no extension) of CSV files.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is there.")]


def _write(problem: Problem, path: Path, overwrite: bool) -> None:
    used = any(path.iterdir()) if path.is_dir() else path.exists() and path.stat().st_size
    if used and not overwrite:
        if problem_in(path) != problem:
            raise rlgdm.InputError(
                f"{path}: exists, and may be your own work; name a new file, or add --overwrite"
            )
        typer.echo(f"{path} holds this problem already")  # perhaps with its owner's notes
    else:
        typer.echo(wrote(path, write_problem(problem, path)))


def example(
    kind: Annotated[str, typer.Argument(help=" or ".join(FAMILIES))],
    path: Target,
    size: Annotated[
        int | None, typer.Option(help="Generate this many customers, staff, jobs, nodes or agents.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Generate from these random numbers.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a small problem to fill in with your own, with every column explained."""
    require_problem_path(path)
    if size is seed is None and path.suffix.lower() != ".json":
        problem = rlgdm.template(kind)
    else:
        problem = rlgdm.example(kind, USUAL_SIZE if size is None else size, seed or 0)
    _write(problem, path, overwrite)


def convert(
    problem: options.ProblemFile,
    path: Target,
    overwrite: Overwrite = False,
    file_format: options.Format = None,
) -> None:
    """Write a problem in another format."""
    require_problem_path(path)
    data = read_aloud(problem, file_format)
    if path.exists() and path.samefile(problem):
        raise rlgdm.InputError(f"{path}: this is the input; write to another")
    _write(data, path, overwrite)
