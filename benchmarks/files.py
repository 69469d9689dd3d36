"""The time to read and write large problems and their plans, each in a fresh process."""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

import rlgdm
from rlgdm.problems.roster.generate import Shape, generate

REPEATS = 3
OUTPUTS = ("json", "csv", "xlsx", "geojson", "html", "png", "svg")
# Loading rlgdm and any set-up are outside the time; a library that the work needs is inside.
TIMER = "import rlgdm, time; {}; t = time.perf_counter(); {}; print(time.perf_counter() - t)"


def geographic(customers):
    """The template's depots and rules, with many more towns."""
    network, random = rlgdm.template("network"), np.random.default_rng(0)
    places = random.uniform([53.3, -2.1, 1], [54.5, -0.2, 7], (customers, 3)).round(5).tolist()
    towns = [
        {"id": f"Shop {n}", "latitude": north, "longitude": east, "demand": int(demand)}
        | {"service_time": 15, "earliest": "08:00", "latest": "16:00"}
        for n, (north, east, demand) in enumerate(places)
    ]
    depots = [dict(depot) | {"capacity": None} for depot in network.depots]
    fleet = [dict(vehicle) | {"count": None} for vehicle in network.vehicles]
    return network.from_dict(
        dict(network) | {"customers": towns, "depots": depots, "vehicles": fleet}
    )


PROBLEMS = {
    "10,000 customers": lambda: geographic(10_000),
    "150 staff, 52 weeks": lambda: generate(Shape(150, 364, 4, True), np.random.default_rng(0)),
    "5,000 operations": lambda: rlgdm.example("shop", 835),
}


def seconds(folder, work, before="pass"):
    command = [sys.executable, "-c", TIMER.format(before, work)]
    return (
        f"{median(float(subprocess.check_output(command, cwd=folder)) for _ in range(REPEATS)):.2f}"
    )


def measure(problem, folder):
    problem.write(folder / "problem.json")
    rlgdm.solve(problem, 3).write(folder / "start.json")
    read = "p = rlgdm.read('problem.json')"
    checked = f"{read}; r = rlgdm.evaluate(p, 'start.json')"
    for name in ("problem.xlsx", "tables"):
        yield f"write {name}", seconds(folder, f"p.write('{name}')", read)
        yield f"read {name}", seconds(folder, f"rlgdm.read('{name}')")
    for suffix in OUTPUTS:
        if suffix != "geojson" or problem.kind == "network":
            yield f"write plan.{suffix}", seconds(folder, f"r.write('plan.{suffix}')", checked)
    for suffix in ("xlsx", "csv"):
        yield f"check plan.{suffix}", seconds(folder, f"rlgdm.check(p, 'plan.{suffix}')", read)


if __name__ == "__main__":
    columns = []
    for make in PROBLEMS.values():
        with tempfile.TemporaryDirectory() as name:
            columns.append(dict(measure(make(), Path(name))))
    print(f"| Seconds to | {' | '.join(PROBLEMS)} |")
    for work in columns[0]:
        print(f"| {work} | {' | '.join(column.get(work, '') for column in columns)} |")
