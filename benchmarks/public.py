"""Solving public instances, with each plan confirmed by an independent referee."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import rlgdm
from rlgdm.cli.bench import instances

SEEDS = (1, 2, 3)
THREADS = 2
BOUNDS = "upper-bounds.csv"
SETS = {  # folder, file pattern, and the referee's name for the format
    "Prins 12": ("routing/prins", "*-10-*", "prodhon"),
    "Prins, the other 18": ("routing/prins", "*-5-*", "prodhon"),
    "Barreto": ("routing/barreto", "*", "prodhon"),
    "Schneider": ("routing/schneider", "*", "schneider"),
    "X": ("simple/vrp/x", "*", None),
    "Solomon": ("simple/vrp/solomon", "*", None),
    "OR-Library cap": ("simple/facility-location", "*", None),
    "DIMACS": ("simple/colouring", "*", None),
    "OR-Library assign": ("simple/assignment", "*", None),
    "TSPLIB": ("simple/tsp", "*.tsp", None),
}
TWO_ECHELONS = {
    "Contardo I1": ("routing/contardo-2e", "*", "contardo"),
    "Prins 2e": ("routing/prins-2e", "*", "prodhon-2e"),
    "Nguyen": ("routing/nguyen-2e", "*", "nguyen"),
}
SHOPS = {
    "Taillard": ("shop/taillard", "*", "job-shop"),
    "Brandimarte": ("shop/brandimarte", "*", "flexible-job-shop"),
    "Dauzère-Pérès": ("shop/dauzere", "*", "flexible-job-shop"),
    "Hurink vdata": ("shop/hurink-vdata", "*", "flexible-job-shop"),
    "Behnke": ("shop/behnke", "*", "flexible-job-shop"),
    "setup-hudata": ("shop/setup-hudata", "*", "flexible-job-shop"),
}
SETS |= TWO_ECHELONS | SHOPS
ROSTERS = {
    "Rosters 1–9": range(1, 10),
    "Rosters 10–21": range(10, 22),
    "Rosters 22–24": range(22, 25),
}
SETS |= dict.fromkeys(ROSTERS, ("rostering/curtois-qu", "*", "curtois-qu"))


class Case(NamedTuple):
    path: Path
    known: float
    problem: object
    referee: list[str] | None  # the command, without the plan's file


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("shared", type=Path, help="a folder that holds data/ and referee/")
    return arguments


def bounded(folder, pattern):
    """For a set that lists the costs of known plans, and no best-known values."""
    bounds = dict(line.split(",") for line in (folder / BOUNDS).read_text().split()[1:])
    paths = sorted(folder.glob(pattern))
    return [(path, float(bounds[path.stem])) for path in paths if path.stem in bounds]


def cases(shared, name):
    folder, pattern, layout = SETS[name]
    referee = [sys.executable, shared / "referee", layout]
    listed = bounded if (shared / "data" / folder / BOUNDS).exists() else instances
    return [
        Case(path, known, rlgdm.read(path), [*referee, path] if layout else None)
        for path, known in listed(shared / "data" / folder, pattern)
        if name not in ROSTERS or int(path.stem.removeprefix("Instance")) in ROSTERS[name]
    ]


def confirm(case, result):
    if case.referee:
        with tempfile.TemporaryDirectory() as folder:
            result.write(plan := Path(folder, "plan.json"))
            subprocess.run([*case.referee, plan], check=True, stdout=subprocess.DEVNULL)


def confirmed(case, seconds, seed, **options):
    """Solve, and stop everything unless the plan is feasible and the referee agrees."""
    result = rlgdm.solve(case.problem, seconds, seed=seed, threads=THREADS, **options)
    if not result.feasible:
        sys.exit(f"{case.path.name}, seed {seed}: no feasible plan in {seconds} s")
    confirm(case, result)
    return result


def gap(case, result):
    return 100 * (result.cost / case.known - 1)
