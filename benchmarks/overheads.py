"""What the command costs beside the search: compiling, start-up and memory, at several sizes."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np
from command import launch

import rlgdm
from rlgdm.problems.network.generate import layered

SIZES = {  # customers, staff or jobs, and seconds of search
    "network": {600: 1, 2_000: 5, 10_000: 5},
    "echelons": {600: 1, 2_000: 5, 10_000: 5},
    "roster": {30: 1, 500: 3},
    "shop": {30: 1, 330: 2, 3_300: 5},
}


def example(kind, size):
    if kind == "echelons":
        return layered(size, (round(size**0.5), 8, 5), np.random.default_rng(0))
    return rlgdm.example(kind, size)


def solve(folder, seconds):
    """The seconds inside and outside the solve, and the peak memory in MB."""
    run = launch(folder / "problem.json", seconds, cache=folder)
    if run.cost == np.inf and seconds >= 1:  # a first roster may break a rule
        sys.exit("the solve failed")
    return run.inside, run.whole - run.inside, run.megabytes


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--kind", choices=SIZES, default="network")
    kind = arguments.parse_args().kind
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        example(kind, min(SIZES[kind])).write(folder / "problem.json")
        _, outside, memory = solve(folder, 1)
        print(f"first run: {outside:.1f} s outside the solve, {memory:.0f} MB")
        for size, seconds in SIZES[kind].items():
            example(kind, size).write(folder / "problem.json")
            runs = [solve(folder, seconds) for _ in range(3)]
            inside, outside, memory = map(median, zip(*runs, strict=True))
            print(
                f"size {size}: {inside:.2f} s of {seconds}, {outside:.2f} s outside, "
                f"{memory:.0f} MB; first plan in {solve(folder, 0.001)[0]:.2f} s"
            )
