"""Reading and writing for the commands, which say what they left out and what they kept."""

from pathlib import Path
from typing import Any

import typer

import rlgdm
from rlgdm import outputs
from rlgdm.problems.family import Problem
from rlgdm.problems.reading import plan_and_notes
from rlgdm.records import Record

NOT_PROBLEMS = {".csv", ".md", ".sol", ".html", ".png", ".svg", ".geojson"}  # in a folder of them


def read_aloud(path: Path, file_format: str | None, named: bool = False) -> Problem:
    problem = rlgdm.read(path, file_format)
    for note in problem.notes:
        typer.echo(f"note: {f'{path}: ' * named}{note}", err=True)
    return problem


def read_plan_aloud(path: Path, problem: Problem) -> Record:
    plan, notes = plan_and_notes(path, problem)
    for note in notes:
        typer.echo(f"note: {path}: {note}", err=True)
    return plan


def require_outputs(problem: Problem, paths: list[Path] | None, inputs: list[Path]) -> None:
    for path in paths or []:
        outputs.require_output(problem, path, inputs)


def wrote(path: Path, kept: Path | None) -> str:
    return f"wrote {path}" + f", and kept the file that you saved there as {kept}" * bool(kept)


def write_outputs(result: rlgdm.Result[Any], paths: list[Path] | None) -> list[str]:
    """One that fails does not stop the rest."""
    lines, faults = [], []
    for path in paths or []:
        try:
            lines.append(wrote(path, outputs.write(result, path)))
        except rlgdm.InputError as error:
            faults.append(str(error))
    if faults:
        raise rlgdm.InputError("\n".join([*faults, *lines]))
    return lines
