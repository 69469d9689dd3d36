import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from tiny import two_towns

import rlgdm

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("kind", ["network", "facility-location"])
def test_example_then_solve_then_check(run, kind):
    assert run(f"example {kind} problem.json --size 30")[0] == 0
    assert run("solve problem.json --time 0.1 --out a.json --out b.json")[0] == 0
    assert run("solve problem.json --steps 3 --start a.json --out c.json")[0] == 0
    first, second, third = (json.loads(Path(f"{name}.json").read_text()) for name in "abc")
    assert first == second
    assert (first["version"], first["problem"]) == (1, kind)
    assert third["cost"] <= first["cost"]
    status, out, _ = run("check problem.json c.json")
    assert (status, out.split(",")[0]) == (0, "feasible")


def test_the_plan_goes_to_standard_output_and_progress_to_standard_error(run):
    _, out, err = run("solve towns.json --steps 20")
    assert "cost 44 (depots 20 + vehicles 0 + travel 24)\n2 routes from D1, D2\n" in out
    assert "routes leave 50% full on average\nD1: C" in out
    assert "best 44" in err


def test_an_impossible_problem_and_a_broken_plan_exit_with_1(run):
    two_towns(demand=9).write("heavy.json")
    status, out, _ = run("solve heavy.json --out plan.json")
    assert (status, json.loads(Path("plan.json").read_text())["status"]) == (1, "infeasible")
    assert "no vehicle holds more than 4" in out
    status, out, _ = run("check towns.json plan.json")
    assert (status, out.count("is not served")) == (1, 4)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("solve missing.json", "missing.json: No such file"),
        ("solve .", "has no CSV files"),
        ("solve towns.json --time 9999 --out nowhere/plan.json", "nowhere/plan.json: No such"),
        ("solve towns.json --time 9999 --out ./towns.json", "is an input"),
        ("solve towns.json --time 9999 --out plan.xyz", "must be .json"),
        ("solve towns.json --time nan", "time limit must be"),
        ("solve towns.json --time 1 --steps 1", "not both"),
        ("solve towns.json --threads 0", "threads must be"),
        ("solve towns.json --seed -1", "seed must be"),
        ("solve towns.json --model .", "settings.json: No such file"),
        ("solve towns.json --format xml", "unknown format"),
        ("solve towns.json --time 9999 --out map.geojson", "needs every place's latitude"),
        ("convert towns.json towns.csv", "or none for a folder"),
        ("convert towns.json towns.json --overwrite", "is the input"),
        ("check towns.json towns.json", "not a plan"),
        ("example network towns.json", "exists"),
        ("example zoo new.json", "must be network or"),
        ("example network new.json --size 99999999", "from 1 to 10,000"),
        ("bench .", "best-known.csv: No such file"),
        ("train model --episodes -1", "episodes"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(run, command, message):
    status, out, err = run(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert rlgdm.read("towns.json") == two_towns()


def test_a_plan_is_not_written_over_another_problem(run):
    two_towns(demand=2).write("other.json")
    assert run("solve towns.json --steps 1 --out other.json")[0] == 2
    assert rlgdm.read("other.json") == two_towns(demand=2)


@pytest.mark.parametrize(
    "listing",
    [
        "instance,best_known\ntowns,40\n[b]old,44\nabsent,1\n",
        "Records\n\nBest known;Instance\n40.0;towns\n;\n44; [b]old\n",
    ],
)
def test_bench_prints_each_gap_and_their_mean(run, listing):
    two_towns().write("[b]old.json")
    Path("best-known.csv").write_text(listing)
    status, out, _ = run("bench . --steps 10 --seeds 2")
    rows = [line.split() for line in out.splitlines()[1:]]
    assert status == 0
    assert [row[:4] for row in rows[:2]] == [
        ["[b]old", "44", "44", "0.000%"],
        ["towns", "40", "44", "10.000%"],
    ]
    assert rows[2] == ["mean", "5.000%", "4/4"]


def test_train_writes_a_model_that_solves(run):
    Path("small.json").write_text('{"lessons": 2, "updates_per_episode": 2}')
    assert run("train model --pretrain-steps 2 --episodes 1 --seed 7 --settings small.json")[0] == 0
    assert rlgdm.Model.load("model").training["seed"] == 7
    assert run("solve towns.json --steps 3 --model model")[0] == 0


def test_train_tunes_on_a_folder_and_says_whether_that_helped(run):
    Path("mine").mkdir()
    for seed in range(6):
        assert "needs 6 different" in run("train tuned --problems mine")[2]
        rlgdm.example("network", 8, seed).write(f"mine/week {seed}.xlsx")
    status, out, _ = run("train tuned --problems mine --time 0.02 --episodes 2")
    assert (status, "on 3 problems that it never saw" in out) == (0, True)
    assert run("solve towns.json --steps 3 --model tuned")[0] == 0


def test_ctrl_c_writes_the_best_plan_and_solving_never_imports_torch(run):
    script = "import sys; sys.modules['torch'] = None; from rlgdm.cli import main; main()"
    command = [
        sys.executable,
        "-c",
        script,
        "solve",
        "towns.json",
        "--time",
        "10",
        "--out",
        "plan.json",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while (line := process.stderr.readline()) and "best" not in line:
            pass
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert (process.returncode, "100%" in rest) == (0, False)
    assert rlgdm.check(two_towns(), "plan.json").feasible


@pytest.mark.parametrize(
    "page", ["README.md", "docs/usage.md", "docs/rosters.md", "docs/tables.md"]
)
def test_the_python_in_the_docs_runs(run, page, in_steps):
    run("example network problem.xlsx --size 20")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        exec(block, names)
    assert names["result"].feasible


def test_the_json_in_the_docs_is_a_problem_and_its_plan(run):
    blocks = re.findall(r"```json\n(.*?)```", (ROOT / "docs/files.md").read_text(), re.DOTALL)
    for problem, plan in zip(blocks[::2], blocks[1::2], strict=True):
        Path("problem.json").write_text(problem)
        Path("plan.json").write_text(plan)
        verdict = rlgdm.check(rlgdm.read("problem.json"), "plan.json")
        assert (verdict.feasible, verdict.cost) == (True, json.loads(plan)["cost"])
    assert len(blocks) == 2


@pytest.mark.parametrize("page", ["docs/networks.md", "docs/rosters.md", "docs/shops.md"])
def test_the_plan_in_the_docs_keeps_its_problems_rules(run, page):
    blocks = re.findall(r"```json\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    for name, block in zip(("problem.json", "plan.json"), blocks[-2:], strict=True):
        Path(name).write_text(block)
    assert rlgdm.check(rlgdm.read("problem.json"), "plan.json").violations == []
