import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from tiny import seat, untrained
from tiny_shops import tiny_shop

import rlgdm
from rlgdm import Shop, ShopPlan
from rlgdm.cli import main
from rlgdm.engine.clock import Burst
from rlgdm.engine.controllers import CONTROLLERS
from rlgdm.model.graph import EDGE_FEATURES, NEIGHBOURS, NODE_FEATURES, LevelType
from rlgdm.problems.shop import FAMILY, generate
from rlgdm.problems.shop.instance import Instance
from rlgdm.problems.shop.rules import Rules

MODEL = untrained()
SHOPS = {
    "job shop": generate.plain(10, 8, np.random.default_rng(0)),
    "flexible": generate.plain(8, 5, np.random.default_rng(0), choices=3, setups=True),
    "factory": generate.example(14, 0),
}
each_shop = pytest.mark.parametrize("shop", SHOPS.values(), ids=list(SHOPS))
each_preset = pytest.mark.parametrize("preset", [None, "paper"])


def solved(shop, steps=3, **options):
    usual = {"threads": 1, "controller": "rule", "model": MODEL}
    return rlgdm.solve(shop, steps=steps, **usual | options)


def shop_of(*routes, **job):
    """Each route lists its steps' durations by machine."""
    jobs = [
        {"id": f"J{number}", "operations": [{"machines": step} for step in route]} | job
        for number, route in enumerate(routes, 1)
    ]
    return Shop.from_dict({"machines": ["M1", "M2"], "jobs": jobs})


# In a process of its own, where no other test has loaded a kernel. The lock is also taken to load
# one from the disk, which would have been a compilation on the first run.
ON_THE_CLOCK = """
import numpy as np
from numba.core import event
import rlgdm
from rlgdm.engine.controllers import CONTROLLERS
from rlgdm.model.weights import Sizes
from rlgdm.problems.shop.generate import factory, plain

generator = np.random.default_rng(0)
model = rlgdm.Model.untrained(Sizes(), generator)
plains = plain(1, 1, generator), plain(6, 6, generator), plain(5, 4, generator, "flow", 3, True)
for preset in ("paper", None):
    for shops in (plains, (factory(1, generator), factory(12, generator))):
        rlgdm.api.load_kernels(shops[0], bool(preset))
        with event.install_recorder("numba:compiler_lock") as recorder:
            for shop in shops:
                for controller in CONTROLLERS:
                    options = dict(threads=1, controller=controller, model=model, preset=preset)
                    start = rlgdm.solve(shop, steps=4, **options)
                rlgdm.solve(shop, steps=2, start=start, **options)
        assert not recorder.buffer, (preset, shops is plains)
"""


def test_no_kernel_is_compiled_once_the_clock_runs():
    run = subprocess.run([sys.executable, "-c", ON_THE_CLOCK], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


@each_shop
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    "options", [{"controller": "learned"}, {"controller": "random"}, {"preset": "paper"}], ids=str
)
def test_steps_with_a_seed_repeat(shop, threads, options):
    one, other = (solved(shop, 4, seed=7, threads=threads, **options) for _ in range(2))
    assert one.plan == other.plan


@each_shop
def test_the_seed_matters(shop):
    assert solved(shop, 6, seed=1).plan != solved(shop, 6, seed=2).plan


@each_shop
@pytest.mark.parametrize("controller", CONTROLLERS)
def test_every_controller_improves_on_the_first_schedule(shop, controller):
    result = solved(shop, 5, controller=controller)
    assert result.feasible
    assert result.cost < Instance(Rules(shop)).first.score.cost


@each_shop
@each_preset
def test_a_feasible_start_never_comes_back_worse(shop, preset):
    start = solved(shop, 12)
    result = solved(shop, 1, seed=1, start=start, preset=preset, controller="random")
    assert result.feasible
    assert result.cost <= start.cost


@each_shop
@pytest.mark.parametrize("elementary", [False, True])
def test_the_search_itself_takes_up_a_feasible_start(shop, elementary):
    start = solved(shop, 6)
    state = FAMILY.prepare(shop, start.plan, elementary)(seat())
    verdict = rlgdm.check(shop, state.repair())
    assert verdict.feasible
    assert verdict.cost <= start.cost + 1e-6


@each_shop
@each_preset
@pytest.mark.parametrize("share", [0, 0.5, 0.95])
def test_a_partial_start_is_mended(shop, preset, share):
    rows = solved(shop, 1).plan.operations
    start = ShopPlan(operations=random.Random(0).sample(rows, int(share * len(rows))))
    assert not rlgdm.check(shop, start).feasible
    assert solved(shop, 1, start=start, preset=preset).feasible


@each_shop
@each_preset
def test_a_start_that_runs_backwards_is_mended(shop, preset):
    rows = solved(shop, 1).plan.operations
    swapped = [
        row.model_copy(update={"start": other.start, "end": other.end})
        for row, other in zip(rows, reversed(rows), strict=True)
    ]
    assert solved(shop, 1, start=ShopPlan(operations=swapped), preset=preset).feasible


@pytest.mark.parametrize(("preset", "times"), [(None, [7, 5, 4, 4, 4]), ("paper", [6, 6, 6, 6])])
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("due", "cost"), [(None, 12), (12, 0)])
def test_a_bound_that_is_met_ends_the_run_as_optimal(preset, times, threads, due, cost):
    shop = shop_of(*([{"M1": time, "M2": time}] for time in times), due=due)
    rows = [
        {"job": job.id, "step": 1, "machine": "M1", "start": 10 * index, "end": 10 * index + time}
        for index, (job, time) in enumerate(zip(shop.jobs, times, strict=True))
    ]
    start = ShopPlan.from_dict({"operations": rows})
    result = solved(shop, 100, threads=threads, preset=preset, start=start)
    assert (result.status, result.cost, result.lower_bound) == ("optimal", cost, cost)
    assert result.statistics.steps < 100


@each_shop
def test_the_preset_improves_on_its_random_start(shop):
    state = FAMILY.prepare(shop, None, True)(seat())
    start = state.repair()
    result = solved(shop, 30, start=start, preset="paper")
    assert result.feasible
    assert result.cost < rlgdm.check(shop, start).cost


@pytest.mark.parametrize("layout", generate.Layout)
@pytest.mark.parametrize(
    ("jobs", "machines", "choices", "setups"),
    [(1, 1, 1, False), (2, 1, 3, True), (6, 5, 1, False), (5, 4, 3, True)],
)
def test_every_layout_gives_a_plain_shop_that_is_solved(layout, jobs, machines, choices, setups):
    shop = generate.plain(jobs, machines, np.random.default_rng(0), layout, choices, setups)
    result = solved(shop, 1)
    assert shop.is_plain
    assert result.feasible
    assert len(result.plan.operations) == jobs * machines


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("jobs", [1, 2, 10, 50])
def test_a_generated_factory_is_solved(jobs, seed):
    result = solved(generate.factory(jobs, np.random.default_rng(seed)), 2)
    assert result.feasible
    assert result.lower_bound <= result.cost


GRAPHED = SHOPS | {
    "one operation": shop_of([{"M1": 3}]),
    "one of no duration": shop_of([{"M1": 0}]),
    "one that is late": shop_of([{"M1": 3, "M2": 4}], due=1),
    "two apart": shop_of([{"M1": 3}], [{"M2": 1e8}]),
    "many machines": generate.plain(3, 40, np.random.default_rng(0), choices=30),
    **{f"tiny {seed}": tiny_shop(seed) for seed in range(3, 60, 4)},
}


@pytest.mark.parametrize("elementary", [False, True])
@pytest.mark.parametrize("name", [name for name in GRAPHED if not FAMILY.obstacles(GRAPHED[name])])
def test_the_three_levels_are_finite_and_of_the_right_shapes(name, elementary):
    observation = FAMILY.prepare(GRAPHED[name], None, elementary)(seat()).observe(Burst.untimed())
    levels, above = observation.levels(), 0
    types = [LevelType.ASSIGNMENT, LevelType.TOUR, LevelType.COLOURING]
    assert [level.type for level in levels] == types
    for _, (nodes, neighbours, edges), parts, touched, parents in levels:
        count = len(nodes)
        assert nodes.shape == (count, NODE_FEATURES)
        assert neighbours.shape == (count, NEIGHBOURS)
        assert edges.shape == (count, NEIGHBOURS, EDGE_FEATURES)
        assert parts.shape[1] == count
        assert touched.shape == (len(observation.actions), count)
        assert 0 <= neighbours.min() <= neighbours.max() < count
        for features in (nodes, edges, parts, touched):
            assert features.dtype == np.float32
            assert np.isfinite(features).all()
        if above:
            assert parents.shape == (count,)
            assert 0 <= parents.min() <= parents.max() < above
        above = count


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command):
        monkeypatch.setattr(sys, "argv", ["rlgdm", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().out

    return run


SOLVE = "solve shop.json --threads 1 --controller rule"


def test_the_command_line_prints_the_bottleneck_and_the_late_jobs(run):
    shop_of([{"M1": 2}], [{"M2": 3}], [{"M2": 5}], due=2).write("shop.json")
    for command in (f"{SOLVE} --steps 3 --out plan.json", "check shop.json plan.json"):
        status, out = run(command)
        assert status == 0
        assert "the bottleneck is M2, busy 100% of its open time\n" in out
        assert "2 late:\n  J3 by 6 minutes\n  J2 by 1 minutes\n" in out


def test_a_written_plan_checks_and_is_a_valid_start(run):
    assert run("example shop shop.json --size 14")[0] == 0
    assert run(f"{SOLVE} --steps 8 --out first.json")[0] == 0
    assert run(f"{SOLVE} --steps 1 --start first.json --out second.json")[0] == 0
    first, second = (json.loads(Path(f"{name}.json").read_text()) for name in ("first", "second"))
    assert second["cost"] <= first["cost"]
    for name in ("first", "second"):
        status, out = run(f"check shop.json {name}.json")
        assert (status, out.split(",")[0]) == (0, "feasible")
