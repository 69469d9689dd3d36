"""The largest problems of each family, and a tenth of each, through the command and from Python."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from command import launch
from public import THREADS
from runs import table

import rlgdm
from rlgdm.problems.network import generate as networks
from rlgdm.problems.roster import generate as wards
from rlgdm.problems.shop import generate as shops

SEED, STEPS = 2027, 3
MAKERS = {  # from a share of the full size; then the peer in `rivals`
    "10,000 customers, 200 sites": (
        lambda share, rng: networks.generate(
            networks.Shape(round(10_000 * share), round(200 * share), 20, needed=40 * share), rng
        ),
        "location_then_routing",
    ),
    "500 staff, 13 weeks": (
        lambda share, rng: wards.generate(wards.Shape(round(500 * share), 91, 3, True), rng),
        "rostering",
    ),
    "1,000 jobs, 20,000 operations": (
        lambda share, rng: shops.plain(round(1_000 * share), 20, rng, choices=3),
        "scheduling",
    ),
}


def first_feasible(problem):
    """Seconds into a run of 30."""
    heard = []

    def found(progress):
        heard.extend([progress.seconds] * (progress.cost is not None))
        return bool(heard)

    rlgdm.solve(problem, 30, seed=1, threads=THREADS, callback=found)
    return min(heard, default=np.inf)


def measure(problem, limits):
    first = first_feasible(problem)
    with tempfile.TemporaryDirectory() as folder:
        problem.write(path := Path(folder, "problem.json"))
        for seconds in limits:
            run = launch(path, seconds)
            figures = (
                f"{first:.1f} {run.inside:.2f} {run.whole:.1f} {run.megabytes:.0f} {run.cost:,.1f}"
            )
            yield [seconds, *figures.split()]


def fixed_effort(problem):
    """A step's work is in proportion to the size, up to each family's cap."""
    began = time.perf_counter()
    rlgdm.solve(problem, steps=STEPS, threads=1, controller="rule")
    return time.perf_counter() - began


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--time", type=float, nargs="+", default=[30, 60, 600])
    arguments.add_argument("--peer-time", type=float, default=600, help="0 leaves the peers out")
    arguments.add_argument("--only", type=int, nargs="+", choices=range(3), default=range(3))
    options = arguments.parse_args()
    for name, (make, peer) in (list(MAKERS.items())[at] for at in options.only):
        tenth, full = (make(share, np.random.default_rng(SEED)) for share in (0.1, 1))
        rows = [["a tenth", *row] for row in measure(tenth, [min(options.time) / 10])]
        rows += [["whole", *row] for row in measure(full, options.time)]
        table(name, ["", "Limit", "First feasible", "Solve", "Process", "MB", "Cost"], rows)
        print(f"{STEPS} steps: {fixed_effort(tenth):.2f} s, then {fixed_effort(full):.2f} s")
        if options.peer_time:
            import rivals

            found = rivals.costs(getattr(rivals, peer), full, options.peer_time)
            print("the peer:", min(found, default="no plan"), flush=True)
