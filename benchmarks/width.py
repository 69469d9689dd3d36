"""The cost of each rule, two threads' gain, small problems, many solves, and training."""

import tempfile
import time
from collections import defaultdict
from pathlib import Path

import factories
import numpy as np
import psutil
import wards
from public import parser
from runs import Runs, table

import rlgdm
from rlgdm.engine.state import Seat
from rlgdm.measuring import paired
from rlgdm.model.model import shipped_model
from rlgdm.problems.loading import starter
from rlgdm.problems.network.annealer import Annealer
from rlgdm.problems.network.generate import layered_example
from rlgdm.problems.roster.editor import Editor
from rlgdm.problems.roster.instance import Instance
from rlgdm.problems.roster.relaxation import Relaxation, Temper
from rlgdm.problems.roster.shorthand import rules_of
from rlgdm.problems.shop.generate import plain
from rlgdm.problems.shop.instance import Instance as ShopInstance
from rlgdm.problems.shop.rules import Rules
from rlgdm.problems.shop.timetable import Timetable

SEED, SECONDS = 2027, 0.3
KINDS = ("network", "roster", "shop")
SOONER = 1.6  # what two threads should gain
SOLVES = 1_000
SMALL_PROBLEMS, LONGER = 7, 5


def _calls_a_second(step):
    began, calls = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < SECONDS:
        step()
        calls += 1
    return calls / spent


def _moves(network):
    """At a cool temperature, in rounds of 64."""
    generator = np.random.default_rng(0)
    instance = starter(network, False)(Seat(0, 1, generator, shipped_model())).instance
    annealer = Annealer(instance, generator)
    annealer.begin(np.ones_like(instance.cheap))
    annealer.anneal(1, 0.2, 100 * instance.sweep_work)
    return _calls_a_second(lambda: annealer.anneal(0.2, 0.2, 1))


def _sweeps(ward):
    starter(ward, False)
    relaxation = Relaxation(Editor(Instance(rules_of(ward)), np.random.default_rng(0)))
    _calls_a_second(lambda: relaxation.sweep(100_000, 0.0, Temper(), False))
    return relaxation.sweeps


def _schedules(shop):
    starter(shop, False)
    timetable = Timetable(instance := ShopInstance(Rules(shop)))
    return _calls_a_second(lambda: timetable.shifted(instance.first.order, instance.first.mode))


def _network_rules(document):
    def each(key, **changes):
        return {key: [row | changes for row in document[key]]}

    van, timed = document["vehicle"], {"speed": 60}
    fleet = [van | {"id": "van"}, van | {"id": "lorry", "capacity": 2 * van["capacity"]}]
    yield "rounding", {"rounding": "up"}
    yield "most depots", {"max_open": len(document["depots"]) - 1}
    yield "handling cost", each("depots", handling_cost=0.1)
    yield "optional customers", each("customers", skip_cost=30)
    yield "allowed depots", each("customers", depots=[row["id"] for row in document["depots"][1:]])
    yield "two vehicle types", {"vehicle": None, "vehicles": fleet}
    yield "vehicle count", {"vehicle": van | {"count": len(document["customers"]) // 4}}
    yield "two periods", {"periods": [{"id": "summer"}, {"id": "winter"}]}
    yield "route duration", timed | {"vehicle": van | {"max_duration": 200}}
    yield "hourly cost", timed | {"vehicle": van | {"hourly_cost": 30}}
    yield "time windows", timed | each("customers", latest=200, service_time=5)


def rules(options):
    """How many times as slow the search's inner step is with a rule as without it."""
    for kind, sizes, changes, speed, adds in (
        ("network", (50, 1_000), _network_rules, _moves, True),
        ("roster", (20, 150), wards.relaxations, _sweeps, False),
        ("shop", (20, 500), factories.relaxations, _schedules, False),
    ):
        rows = {}
        for problem in (rlgdm.example(kind, size, SEED) for size in sizes):
            usual, document = speed(problem), problem.model_dump()
            for name, changed in changes(document):
                ratio = speed(type(problem).from_dict(document | changed)) / usual
                rows.setdefault(name, [name]).append(f"{1 / ratio if adds else ratio:.1f}")
        table(f"{kind}: times as slow", ["Rule", *map(str, sizes)], rows.values())


def threads(options):
    rows = []
    contenders = {
        "two": {"time_limit": 1, "threads": 2},
        "one": {"time_limit": 1, "threads": 1},
        "one, for longer": {"time_limit": SOONER, "threads": 1},
    }
    for name in ("Schneider", "Rosters 10–21", "Taillard/5"):
        runs = Runs(options.shared, options.out, name, contenders, 1, "threads", limit=lambda _: {})
        gaps = runs.gaps()
        means = (f"{each.mean():.3f}%" for each in gaps.values())
        rows.append([name, *means, paired(gaps["two"] - gaps["one, for longer"])])
    table(f"Threads, for 1 s or {SOONER} s", ["", *contenders, "The first less the last"], rows)


def small(options):
    """With no limit given. Those that end early are set beside a longer run."""
    makers = {
        "networks": lambda seed: rlgdm.example("network", 15 + 5 * seed, SEED + seed),
        "echelons": lambda seed: layered_example(8 + 2 * seed, SEED + seed),
        "rosters": lambda seed: rlgdm.example("roster", 4 + seed, SEED + seed),
        "plain shops": lambda seed: plain(6 + seed, 8, np.random.default_rng(seed), choices=2),
        "factories": lambda seed: rlgdm.example("shop", 2 + seed % 2, SEED + seed),
    }
    rows = []
    for name, make in makers.items():
        results = [rlgdm.solve(make(seed)) for seed in range(SMALL_PROBLEMS)]
        early = [each for each in results if each.seconds < LONGER]
        above = [each.cost / rlgdm.solve(each.data, LONGER, seed=1).cost - 1 for each in early]
        median = np.median([each.seconds for each in results])
        rows.append([name, f"{median:.1f}", len(early), f"{max(above, default=0):z.3%}"])
    headings = ["", "Median seconds", "Ended early", f"Most above {LONGER} s"]
    table(f"{SMALL_PROBLEMS} small problems of each kind", headings, rows)


def memory(options):
    held = []
    for seed in range(SOLVES):
        rlgdm.solve(rlgdm.example(KINDS[seed % 3], 10, seed), 0.01)
        held.append(psutil.Process().memory_info().rss / 2**20)
    print("MB:", *(f"{held[n - 1]:.0f} after {n};" for n in (100, SOLVES // 2, SOLVES)))


def training(options):
    """Steps of the default size, in a run that is cut short."""
    from rlgdm.problems.curriculum import curriculum
    from rlgdm.training.settings import Settings
    from rlgdm.training.train import train

    settings, times = Settings(lessons=32, pretrain_steps=50, episodes=8), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        courses = curriculum(settings.regime, settings.elementary)
        train(
            courses,
            Path(folder),
            settings,
            lambda stage, *_: times[stage].append(time.perf_counter()),
        )
    steps = {stage: np.diff(each) for stage, each in times.items() if "solving" not in stage}
    rows = [[stage, f"{1000 * np.median(each):.0f}"] for stage, each in steps.items()]
    table("A training step, or an episode with its updates", ["", "Median ms"], rows)


if __name__ == "__main__":
    parts = {each.__name__: each for each in (memory, rules, threads, small, training)}
    arguments = parser(__doc__)
    arguments.add_argument("out", type=Path, help="a folder that keeps the finished runs")
    arguments.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = arguments.parse_args()
    for part in options.only:
        parts[part](options)
