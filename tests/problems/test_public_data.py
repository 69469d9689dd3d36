"""The public benchmarks and their independent referee, where a checkout has them beside it."""

import re
import runpy
import subprocess
import sys

import pytest
from tiny import SHARED, needs_shared

import rlgdm
from rlgdm.cli.bench import best_known, instances
from rlgdm.problems.reading import FORMATS
from rlgdm.problems.shop.formats import FORMATS as SHOP_FORMATS
from rlgdm.problems.shop.rules import Rules

pytestmark = needs_shared
DATA = SHARED / "data"


@pytest.mark.parametrize(
    "folder",
    [
        "routing/prins",
        "routing/barreto",
        "routing/schneider",
        "simple/vrp/x",
        "simple/facility-location",
    ],
)
def test_every_instance_gets_a_plan_in_one_step(folder):
    for path, known in instances(DATA / folder, "*"):
        result = rlgdm.solve(rlgdm.read(path), steps=1, threads=1)
        assert result.feasible
        assert result.cost > 0.999 * known


@pytest.mark.parametrize(
    ("layout", "name"),
    [
        ("prodhon", "prins/coord100-10-1.dat"),
        ("prodhon", "barreto/coordMin134.dat"),
        ("schneider", "schneider/300-20-4d.json"),
    ],
)
def test_the_referee_agrees(tmp_path, layout, name):
    result = rlgdm.solve(rlgdm.read(DATA / "routing" / name), steps=20)
    result.write(tmp_path / "plan.json")
    command = [
        sys.executable,
        SHARED / "referee",
        layout,
        DATA / "routing" / name,
        tmp_path / "plan.json",
    ]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert float(said) == pytest.approx(result.cost)


def test_published_vrp_plans_cost_what_their_authors_say():
    for path, known in instances(DATA / "simple/vrp/x", "*"):
        lines = re.findall(r"Route #\d+:(.*)", path.with_suffix(".sol").read_text())
        routes = [{"from": "D1", "stops": [f"C{stop}" for stop in line.split()]} for line in lines]
        verdict = rlgdm.check(rlgdm.read(path), rlgdm.NetworkPlan(routes=routes))
        assert (verdict.feasible, verdict.cost) == (True, known)


@pytest.mark.parametrize("name", ["cap41", "cap92", "cap124"])
def test_facility_location_reaches_the_listed_optimum(name):
    folder = DATA / "simple/facility-location"
    result = rlgdm.solve(rlgdm.read(folder / f"{name}.txt"), steps=8, threads=2)
    assert result.cost == pytest.approx(best_known(folder)[name])


def test_every_shop_is_read_as_the_referee_reads_it():
    referee = runpy.run_path(str(SHARED / "referee/shop.py"))
    for path in DATA.glob("shop/*/*.txt"):
        reader = "read_job_shop" if path.parent.name == "taillard" else "read_flexible"
        shop, (durations, setups) = rlgdm.read(path), referee[reader](path)
        assert durations == {
            (job.id, step): operation.machines
            for job in shop.jobs
            for step, operation in enumerate(job.operations, 1)
        }
        rules = Rules(shop)
        for (machine, previous, following), time in setups.items():
            assert rules.setup(int(machine[1:]) - 1, previous, following) == time


@pytest.mark.parametrize("folder", ["routing", "rostering", "simple"])
def test_no_other_file_is_taken_for_a_shop(folder):
    for path in (DATA / folder).rglob("*.*"):
        text = path.read_text(errors="replace")
        assert not any(each.sign_in(text) for each in SHOP_FORMATS), path


@pytest.mark.parametrize(
    ("pattern", "layout"),
    [
        ("routing/prins/*.dat", "prodhon"),
        ("routing/barreto/*.dat", "prodhon"),
        ("odd/coordOr117*", "prodhon"),
        ("routing/schneider/*.json", "schneider"),
        ("routing/prins-2e/*.dat", "prodhon-2e"),
        ("odd/*-2e.*", "prodhon-2e"),
        ("routing/nguyen-2e/*.txt", "nguyen"),
        ("routing/contardo-2e/I*", "contardo"),
        ("simple/vrp/solomon/*.txt", "solomon"),
        ("simple/vrp/x/*.vrp", "vrplib"),
        ("simple/facility-location/*.txt", "or-library-cap"),
        ("simple/assignment/*.txt", "or-library-assign"),
        ("simple/colouring/*.col", "dimacs"),
        ("simple/tsp/*.tsp", "tsplib"),
        ("shop/taillard/*.txt", "job-shop"),
        ("odd/jsp-*", "job-shop"),
        ("odd/fjsp-*", "flexible-job-shop"),
    ],
)
def test_each_file_is_recognised_as_its_own_format_alone(pattern, layout):
    paths = list(DATA.glob(pattern))
    assert paths
    for path in paths:
        text = path.read_text()
        signs = {name: each.sign_in(text) for name, each in FORMATS.items()}
        assert signs.pop(layout) > max(signs.values()), path


def test_flawed_files_are_read_rightly_or_refused():
    network = rlgdm.read(DATA / "odd/coordOr117.four-numbers-a-depot.dat")
    assert (len(network.customers), network.depots[1].x, network.depots[1].y) == (117, 1182, 970)
    with pytest.raises(
        rlgdm.InputError, match=r"line \d+: the block of route costs .* lacks a number"
    ):
        rlgdm.read(DATA / "odd/coord200-10-3b-2e.one-number-missing.dat")
