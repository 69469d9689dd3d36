"""`rlgdm solve` as a whole process, timed from outside."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from public import THREADS

COMMAND = Path(sys.executable).with_name("rlgdm")
# A child's peak memory starts at its parent's, so a small process stands between.
WATCH = (
    "import os, sys; child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ);"
    "_, status, usage = os.wait4(child, 0); print(status, usage.ru_maxrss)"
)


class Launch(NamedTuple):
    cost: float  # infinite if the plan breaks a rule
    inside: float  # seconds on the solve's own clock
    whole: float
    megabytes: float


def launch(problem, seconds, referee=None, cache=None):
    """`problem` is a file. `referee` is a command that must accept a feasible plan."""
    with tempfile.TemporaryDirectory() as folder:
        began, plan = time.perf_counter(), Path(folder, "plan.json")
        options = f"--time {seconds} --seed 1 --threads {THREADS} --out".split()
        said = subprocess.run(
            [sys.executable, "-Sc", WATCH, COMMAND, "solve", problem, *options, plan],
            env=os.environ | ({"NUMBA_CACHE_DIR": str(cache)} if cache else {}),
            capture_output=True,
            check=True,
        )
        status, kilobytes = map(int, said.stdout.split()[-2:])
        whole, written = time.perf_counter() - began, json.loads(plan.read_text())
        if referee and not status:
            subprocess.run([*referee, plan], check=True, stdout=subprocess.DEVNULL)
    cost = float("inf") if status else written["cost"]
    return Launch(cost, written["seconds"], whole, kilobytes / 1024)
