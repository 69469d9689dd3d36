"""Several problems in one command, in local processes and on a real Dask cluster."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from tiny import two_towns

import rlgdm
from rlgdm import executors


def rows_of(out):
    return {line.split()[0]: line for line in out.splitlines()}


def written(folder):
    return {
        path.name: path.stat().st_mtime_ns for path in Path(folder).glob("*.*") if path.is_file()
    }


def test_one_bad_file_stops_no_other_and_a_rerun_solves_only_what_changed(run):
    two_towns(opening_cost=21).write("dear.json")
    Path("bad.json").write_text("{")
    command = "solve towns.json bad.json dear.json --steps 5 --out plans --out plans/{name}.csv"
    status, out, err = run(command)
    rows, first = rows_of(out), written("plans")
    assert status == 2 and "bad.json" in err and "bad input" in rows["bad"]
    assert "44" in rows["towns"] and "+50.0%" in rows["dear"]
    assert first.keys() == {"towns.json", "towns.csv", "dear.json", "dear.csv"}
    assert rlgdm.check(rlgdm.read("dear.json"), "plans/dear.csv").cost == 66

    two_towns(opening_cost=32).write("dear.json")
    two_towns().write("bad.json")
    Path("plans/towns.csv").write_text("edited")
    status, out, _ = run(command)
    rows = rows_of(out)
    assert status == 0 and "+100.0%" in rows["dear"] and "earlier run" in rows["towns"]
    assert written("plans")["towns.json"] == first["towns.json"]
    assert Path("plans/towns.csv").read_text() == "edited"

    Path("plans/dear.json").write_text("edited")
    assert run(f"{command} --seed 1")[0] == 0
    assert Path("plans/dear (earlier 1).json").read_text() == "edited"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("towns.json other.json --out plan.json", "several plans need a folder"),
        ("towns.json ./towns.json", "give each once"),
        ("towns.json other.json --out .", "is an input"),
        ("towns.json other.json --threads 0", "threads must be"),
    ],
)
def test_what_would_lose_a_plan_is_refused(run, command, message):
    two_towns().write("other.json")
    status, _, err = run(f"solve {command} --time 9999")
    assert status == 2 and message in err
    assert rlgdm.read("towns.json") == two_towns()


def test_files_of_one_name_are_told_apart_by_their_folders(run):
    for folder in ("north", "south"):
        Path(folder).mkdir()
        two_towns().write(f"{folder}/week.json")
    assert run("solve north/week.json south/week.json --steps 1 --out plans")[0] == 0
    assert written("plans").keys() == {"north-week.json", "south-week.json"}


def test_a_process_that_dies_takes_only_its_own_task():
    with executors.workers(2) as workers:
        futures = [workers.executor.submit(*each) for each in ((os._exit, 1), (abs, -2), (abs, -3))]
        assert [each.result() for each in futures[1:]] == [2, 3]
        assert isinstance(futures[0].exception(), ChildProcessError)


def test_ctrl_c_writes_the_plans_under_way_and_leaves_them_unfinished(run):
    two_towns().write("other.json")
    command = [Path(sys.executable).with_name("rlgdm"), "solve", "towns.json", "other.json"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--time", "9999", "--out", "plans"], **options) as process:
        while "solving" not in (line := process.stderr.readline()):
            assert line
        process.send_signal(signal.SIGINT)
        assert "stopped early" in process.communicate(timeout=120)[0]
    assert json.loads(Path("plans/towns.json").read_text())["status"] == "feasible"
    assert not Path("plans/.rlgdm-finished").exists()


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    quiet = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **quiet) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def test_a_worker_killed_midway_loses_and_doubles_nothing(run, cluster):
    names = [f"rent-{rent}" for rent in range(6)]
    for rent, name in enumerate(names):
        two_towns(opening_cost=rent).write(f"{name}.json")
    process_ids, killed = cluster.run(os.getpid), []

    def kill_a_busy_worker():
        while not killed:
            busy = [address for address, tasks in cluster.processing().items() if tasks]
            if busy and any(Path("plans").glob("*.json")):
                os.kill(process_ids[busy[0]], signal.SIGKILL)
                killed.append(busy[0])
            time.sleep(0.02)

    threading.Thread(target=kill_a_busy_worker, daemon=True).start()
    files = " ".join(f"{name}.json" for name in names)
    status, out, err = run(
        f"solve {files} --time 0.5 --out plans --cluster {cluster.scheduler.address}"
    )
    assert status == 0 and killed
    for rent, name in enumerate(names):
        assert out.count(name) == err.count(f"wrote plans/{name}.json") == 1
        assert json.loads(Path(f"plans/{name}.json").read_text())["cost"] == 24 + 2 * rent


def test_training_gathers_its_experience_on_a_cluster(run, cluster):
    pytest.importorskip("torch")
    Path("own").mkdir()
    for seed in range(6):
        rlgdm.example("network", 8, seed).write(f"own/{seed}.json")
    command = "train own/tuned --problems own --episodes 2 --time 0.02"
    status, out, _ = run(f"{command} --cluster {cluster.scheduler.address}")
    assert status == 0 and "that it never saw" in out
    assert sum(cluster.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 4
