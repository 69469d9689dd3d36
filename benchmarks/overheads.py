"""What the command costs beside the search: compiling, start-up and memory, at several sizes."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

import rlgdm
from rlgdm.problems.network.generate import layered

SIZES = {  # customers, staff or jobs, and seconds of search
    "network": {600: 1, 2_000: 5, 10_000: 5},
    "echelons": {600: 1, 2_000: 5, 10_000: 5},
    "roster": {30: 1, 500: 3},
    "shop": {30: 1, 330: 2, 3_300: 5},
}
COMMAND = Path(sys.executable).with_name("rlgdm")


def example(kind, size):
    if kind == "echelons":
        return layered(size, (round(size**0.5), 8, 5), np.random.default_rng(0))
    return rlgdm.example(kind, size)


def solve(folder, seconds):
    """The seconds inside and outside the solve, and the peak memory in MB."""
    began, plan = time.perf_counter(), folder / "plan.json"
    process = subprocess.Popen(
        [COMMAND, "solve", folder / "problem.json", "--time", str(seconds), "--out", plan],
        env=os.environ | {"NUMBA_CACHE_DIR": str(folder)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) > (seconds < 1):  # a first roster may break a rule
        sys.exit("the solve failed")
    whole, inside = time.perf_counter() - began, json.loads(plan.read_text())["seconds"]
    return inside, whole - inside, usage.ru_maxrss / 1024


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
