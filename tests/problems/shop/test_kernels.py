"""Each kernel against a slow, obvious version."""

import math
import random
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from tiny_shops import tiny_shop

import rlgdm
from rlgdm import Shop
from rlgdm.engine.state import Score
from rlgdm.problems.compiled import seeded
from rlgdm.problems.shop import generate
from rlgdm.problems.shop.bounds import preemptive
from rlgdm.problems.shop.calendars import Hours
from rlgdm.problems.shop.earliest import obstacles
from rlgdm.problems.shop.elites import Elites, distance, elite
from rlgdm.problems.shop.instance import Instance
from rlgdm.problems.shop.kernels import runs
from rlgdm.problems.shop.kernels.anneal import COST, Heat, anneal, begin, new_trail
from rlgdm.problems.shop.kernels.bookings import new_bookings
from rlgdm.problems.shop.kernels.graph import load, new_graph, setup_between
from rlgdm.problems.shop.kernels.layout import NEVER
from rlgdm.problems.shop.kernels.rebuild import new_ruin, rebuild
from rlgdm.problems.shop.kernels.tabu import BEST, MAKESPAN, STEP, WORK, new_memory, tabu_search
from rlgdm.problems.shop.rules import Rules
from rlgdm.problems.shop.ticks import Ticks
from rlgdm.problems.shop.timetable import Leaning, Schedule, Timetable

PLAIN_RULES = ["flexible", "setups", "releases", "waits", "zeros"]
MIXES = ["+".join(mix) or "bare" for size in range(6) for mix in combinations(PLAIN_RULES, size)]


@cache
def plain(mix):
    """Seven jobs on four machines, which they may visit more than once."""
    generator, machines, families = random.Random(mix), ["M1", "M2", "M3", "M4"], "abc"

    def time(rule):
        return generator.randint(0, 12) if rule in mix else 0

    def operation():
        able = generator.sample(machines, generator.randint(1, 3) if "flexible" in mix else 1)
        least = -4 if "zeros" in mix else 1
        times = {name: max(generator.randint(least, 12), 0) for name in able}
        return {"machines": times, "wait": time("waits"), "family": generator.choice(families)}

    def job(name):
        steps = [operation() for _ in range(generator.randint(1, 6))]
        return {"id": name, "release": time("releases"), "operations": steps}

    fields = {
        "now": time("releases"),
        "machines": [{"id": m, "initial_family": generator.choice(families)} for m in machines],
        "jobs": [job(name) for name in "ABCDEFG"],
        "setups": [
            {"previous": one, "next": other, "machines": machine, "time": time("setups")}
            for one, other, machine in product(families, families, [None, "M1"])
        ],
    }
    return Instance(Rules(Shop.from_dict(fields)))


def tabu_walk(instance, stops):
    """Yields the graph and the memory: at first after single steps, then after ever more."""
    chains, rng = instance.chains, seeded(np.random.default_rng(0))
    graph, memory = new_graph(chains), new_memory(chains)
    graph.order[:], graph.mode[:] = instance.sequence, chains.modes.first[:-1]
    memory.counts[MAKESPAN], memory.counts[BEST] = load(chains, graph), NEVER
    for stop in range(stops):
        memory.counts[WORK] = 0
        tabu_search(chains, graph, memory, 10**5, -1, 1 + stop**5, rng)
        yield graph, memory


def line_of(chains, graph, machine):
    """With its opening and its closing node."""
    return graph.line[chains.modes.room[machine] : graph.close[machine] + 1].tolist()


def arcs_of(instance, graph):
    """Each with its length, from the shop's rules. The source is None."""
    rules, arcs = instance.rules, []
    for number, task in enumerate(rules.tasks):
        arcs += [(None, number, max(rules.now, rules.orders[task.job].release))]
        arcs += [(each, number, rules.tasks[each].wait) for each in task.predecessors]
    for machine, record in enumerate(rules.shop.machines):
        scopes = ([record.id], None)
        rows = [row for scope in scopes for row in rules.shop.setups if row.machines == scope]
        for one, other in pairwise([None, *line_of(instance.chains, graph, machine)[1:-1]]):
            previous = record.initial_family if one is None else rules.tasks[one].family
            pair = previous, rules.tasks[other].family
            setup = next(row.time for row in rows if (row.previous, row.next) == pair)
            arcs.append((one, other, setup + rules.now * (one is None)))
    scale = instance.chains.scale / instance.ticks.unit
    return [(one, other, round(length * scale)) for one, other, length in arcs]


def longest_paths(arcs, times):
    """To each task's end, by relaxing every arc until nothing changes."""
    lengths = {None: 0} | dict(enumerate(times))
    for _ in range(len(times) + 1):
        before = dict(lengths)
        for one, other, length in arcs:
            lengths[other] = max(lengths[other], lengths[one] + length + times[other])
        if lengths == before:
            return [lengths[task] for task in range(len(times))]
    pytest.fail("there is a cycle")


@pytest.mark.parametrize("mix", MIXES)
def test_tabu_search_keeps_the_order_topological(mix):
    instance = plain(mix)
    chains, tasks = instance.chains, list(range(instance.count))
    for graph, memory in tabu_walk(instance, 14):
        order, machine = graph.order.tolist(), chains.modes.machine[graph.mode]
        assert sorted(order) == chains.modes.task[graph.mode].tolist() == tasks
        assert graph.rank[order].tolist() == tasks
        for task in tasks:
            assert all(graph.rank[each] < graph.rank[task] for each in instance.predecessors(task))
        for each in range(instance.machines):
            assert line_of(chains, graph, each)[1:-1] == [t for t in order if machine[t] == each]
        steps = memory.counts[STEP]
    assert steps > 500


@pytest.mark.parametrize("mix", MIXES)
def test_tabu_search_keeps_heads_tails_and_makespan_as_the_longest_paths(mix):
    instance = plain(mix)
    for graph, memory in tabu_walk(instance, 14):
        arcs, times = arcs_of(instance, graph), instance.chains.modes.time[graph.mode].tolist()
        back = [(other, one, length) for one, other, length in reversed(arcs) if one is not None]
        finish = longest_paths(arcs, times)
        assert graph.finish[: instance.count].tolist() == finish
        assert graph.tail[: instance.count].tolist() == longest_paths(back, times)
        assert memory.counts[MAKESPAN] == max(finish)


@pytest.mark.parametrize("mix", MIXES)
def test_the_best_makespan_of_a_tabu_search_is_what_the_checker_finds(mix):
    instance = plain(mix)
    *_, (_, memory) = tabu_walk(instance, 10)
    verdict = checked(instance, Timetable(instance).shifted(memory.best_order, memory.best_mode))
    assert verdict.violations == []
    assert verdict.cost == memory.counts[BEST] // instance.chains.scale * instance.ticks.unit


def stepwise_estimate(chains, graph, machine, before, tasks, after):
    """New heads forwards and new tails backwards, with those of all other tasks held."""
    finish, tail = {before: graph.finish[before]}, {after: graph.tail[after]}
    for one, task in pairwise([before, *tasks]):
        arrived = graph.finish[chains.before[task]] + chains.lag[task]
        freed = finish[one] + setup_between(chains, machine, one, task)
        finish[task] = max(arrived, freed) + graph.time[task]
    for other, task in pairwise([after, *reversed(tasks)]):
        onward = graph.tail[chains.after[task]] + chains.lag[chains.after[task]]
        behind = tail[other] + setup_between(chains, machine, task, other)
        tail[task] = max(onward, behind) + graph.time[task]
    return max(finish[task] - graph.time[task] + tail[task] for task in tasks)


@pytest.mark.parametrize("mix", MIXES)
def test_runs_joined_in_any_grouping_give_the_stepwise_estimate(mix):
    chains, generator = plain(mix).chains, random.Random(0)
    *_, (graph, _) = tabu_walk(plain(mix), 5)

    def run_of(machine, tasks):
        if len(tasks) == 1:
            return runs.alone(chains, graph, tasks[0])
        cut = generator.randrange(1, len(tasks))
        halves = run_of(machine, tasks[:cut]), run_of(machine, tasks[cut:])
        return runs.joined(chains, machine, *halves)

    for machine in range(len(graph.close)):
        line = line_of(chains, graph, machine)
        for low, high in combinations(range(1, len(line)), 2):
            tasks = generator.sample(line[low:high], high - low)
            before, after = line[low - 1], line[high]
            estimate = runs.longest(chains, graph, machine, before, run_of(machine, tasks), after)
            assert estimate == stepwise_estimate(chains, graph, machine, before, tasks, after)


TINY, FACTORIES = [f"tiny {seed}" for seed in range(100)], [f"factory {seed}" for seed in range(4)]
SHOPS = TINY + FACTORIES


@cache
def named(name):
    """A later seed stands in where there is no feasible first schedule, or no work to place."""
    kind, seed = name.split()
    for each in range(int(seed), 10**4, len(TINY)):
        shop = tiny_shop(each) if kind == "tiny" else generate.example(8 + 4 * each, each)
        if not obstacles(shop):
            instance = Instance(Rules(shop))
            if len(instance.free) and not instance.first.score.violation:
                return instance
    raise LookupError(name)


def checked(instance, schedule):
    return rlgdm.check(instance.rules.shop, instance.plan_of(schedule))


def heat_of(instance, warmth):
    """Even a missed pin is cheap, so that the search passes through such schedules."""
    unit = instance.tick_cost * instance.mean_time
    return Heat(warmth * unit, 0.01 * instance.tick_cost, instance.tick_cost, 0.5 * unit)


def annealed(instance):
    """Yields the schedule before each of some ever cooler calls, then the line and the trail."""
    timetable, rng = Timetable(instance), seeded(np.random.default_rng(0))
    tables, line, trail = instance.tables, timetable.line, new_trail(instance.tables)
    timetable.shifted(instance.first.order, instance.first.mode)
    begin(tables, line, trail, heat_of(instance, 1))
    for warmth in (30, 10, 3, 1, 0.3, 0.03):
        before = Timetable(instance).shifted(line.order, line.mode)
        anneal(tables, line, trail, heat_of(instance, warmth), instance.free, 60_000, rng)
        yield before, line, trail


@pytest.mark.parametrize("name", SHOPS)
def test_annealing_keeps_the_ends_of_a_fresh_left_shift(name):
    fresh = Timetable(named(name))
    for _, line, _ in annealed(named(name)):
        fresh.shifted(line.order, line.mode)
        for field in ("end", "late", "excess"):
            assert getattr(line, field).tolist() == getattr(fresh.line, field).tolist(), field


@pytest.mark.parametrize("name", SHOPS)
def test_annealing_notes_the_true_saving_of_its_best_schedule(name):
    fresh = Timetable(named(name))
    for before, _, trail in annealed(named(name)):
        best = fresh.shifted(trail.best_order, trail.best_mode)
        if not before.score.violation:
            assert not best.score.violation
            assert best.score.cost - before.score.cost == pytest.approx(trail.best[COST], abs=1e-6)


def rebuilt(instance):
    """Yields the line and its bookings after each of some ever cooler calls."""
    timetable, rng, now = Timetable(instance), seeded(np.random.default_rng(0)), instance.first
    tables, line = instance.tables, timetable.line
    books, ruin = new_bookings(tables), new_ruin(instance.count)
    for warmth in (30, 1, 0.03):
        if timetable.repaired(now.order, now.mode, now.start, now.end).score.violation:
            return
        heat = heat_of(instance, warmth)._replace(penalty=1e12)  # so that no pin is missed
        rebuild(tables, line, books, ruin, heat, instance.free, 100_000, rng)
        yield line, books
        now = timetable.repaired(line.order, line.mode, line.start, line.end)


@pytest.mark.parametrize("name", SHOPS)
def test_rebuilt_starts_and_ends_are_legal_as_they_stand(name):
    instance = named(name)
    for line, books in rebuilt(instance):
        # Tasks of no duration at one instant run in the order of their bookings.
        spans = zip(instance.tables.modes.room, books.close, strict=False)
        order = np.concatenate([books.line[first:close] for first, close in spans])
        schedule = Schedule(None, order, line.mode, line.start, line.end)
        assert checked(instance, schedule).violations == []


@pytest.mark.parametrize("name", [*TINY[3::4], *FACTORIES])
def test_rebuilt_bookings_of_pools_equal_a_recount(name):
    pools = named(name).tables.pools
    owner = np.repeat(np.arange(named(name).count), np.diff(pools.first_need))
    for line, books in rebuilt(named(name)):
        for pool in set(pools.need_pool.tolist()):
            needs = pools.need_pool == pool
            starts, ends = line.start[owner[needs]], line.end[owner[needs]]
            events = [2 * len(owner) + pool * books.fences]
            while books.time[events[-1]] < NEVER and len(events) <= len(books.time):
                events.append(books.after[events[-1]])
            times = books.time[events].tolist()
            assert times == sorted(times)
            assert {*starts[starts < ends], *ends[starts < ends]} <= set(times)
            # The last event at each time says what is held from then on.
            for time, held in dict(zip(times, books.held[events], strict=True)).items():
                assert held == pools.need_units[needs][(starts <= time) & (time < ends)].sum()


@pytest.mark.parametrize("name", FACTORIES)
def test_annealing_and_rebuilding_do_move_tasks(name):
    assert len({line.end.tobytes() for _, line, _ in annealed(named(name))}) > 2
    assert len({line.end.tobytes() for line, _ in rebuilt(named(name))}) > 1


@pytest.mark.parametrize("name", SHOPS)
def test_any_dispatching_rule_gives_a_legal_plan_at_the_cost_that_it_claims(name):
    instance, generator = named(name), np.random.default_rng(0)
    timetable, jobs = Timetable(instance), len(instance.rules.orders)
    odd = [Leaning(*generator.exponential(1, 5), generator.normal(0, 2, jobs)) for _ in range(2)]
    for leaning in (timetable.usual_leaning(), *odd):
        schedule = timetable.dispatch(leaning)
        verdict = checked(instance, schedule)
        # A rule may miss a pin or outlast a calendar, but must say so.
        assert verdict.feasible == (not schedule.score.violation), verdict.violations
        assert not verdict.feasible or verdict.cost == pytest.approx(schedule.score.cost)


def test_the_preemptive_bound_is_that_of_the_worst_subset():
    generator = random.Random(0)
    for count in [*range(8)] * 30:
        tasks = [tuple(generator.randint(0, most) for most in (20, 6, 20)) for _ in range(count)]
        subsets = (each for size in range(count) for each in combinations(tasks, size + 1))
        columns = (zip(*each, strict=True) for each in subsets)
        bounds = (min(heads) + sum(times) + min(tails) for heads, times, tails in columns)
        assert preemptive(tasks) == max(bounds, default=0), tasks


def random_hours(seed):
    """And its open minutes up to 100. One in three never closes again."""
    generator = random.Random(seed)
    edges = sorted(generator.sample(range(30), 2 * generator.randint(0, 5)))
    windows = [*zip(edges[::2], edges[1::2], strict=True), *[(32, math.inf)] * (seed % 3 == 0)]
    minutes = {each for each in range(100) for start, end in windows if start <= each < end}
    return Hours(windows), minutes


@pytest.mark.parametrize("seed", range(12))
def test_hours_worked_are_the_open_minutes_counted(seed):
    hours, minutes = random_hours(seed)
    for start, end in product(range(-1, 36), repeat=2):
        assert hours.worked(start, end) == len(minutes.intersection(range(start, end)))


@pytest.mark.parametrize("pausable", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_the_earliest_end_is_that_of_working_minute_by_minute(seed, pausable):
    hours, minutes = random_hours(seed)
    for ready, duration in product(range(-1, 36), range(12)):
        end, done = ready, 0
        while done < duration and end < 100:
            end, done = end + 1, done + 1 if end in minutes else done * pausable
        expected = end if done == duration else math.inf
        assert hours.earliest_end(ready, duration, pausable) == expected


@pytest.mark.parametrize(
    ("times", "tick"),
    [
        ("20 30 50", "10"),
        ("0.1 0.2 0.3", "0.1"),
        ("0.000001 1234567.654321", "0.000001"),
        ("1/3 2/3 1 1000000/3", "1/3"),
        ("1/3 0.1 0.25", "1/60"),
        ("1/86400 0.5", "1/86400"),
        ("0", "1"),
    ],
)
def test_a_tick_is_the_longest_time_that_divides_all_exactly(times, tick):
    exact, tick = [Fraction(each) for each in times.split()], Fraction(tick)
    floats = [float(each) for each in exact]
    jobs = [{"id": "A", "operations": [{"machines": {"M": time}} for time in floats]}]
    ticks = Ticks(Rules(Shop.from_dict({"machines": ["M"], "jobs": jobs})))
    assert ticks.unit == float(tick)
    assert ticks.of(floats).tolist() == [each / tick for each in exact]
    assert ticks.times(ticks.of(floats)).tolist() == floats


def member(cost, order, machines=(0,) * 6):
    """Six tasks, each of which has a mode of its own number."""
    order = np.array([int(task) for task in order])
    return elite(Schedule(Score(0, cost), order, np.arange(6), None, None), np.array(machines))


def costs_kept(members, size, closeness):
    elites = Elites()
    for each in members:
        elites.admit(each, size, closeness)
    return [each.schedule.score.cost for each in elites.members]


def test_the_distance_between_elites_counts_places_on_machines():
    machines = (0, 0, 0, 1, 1, 1)
    one = member(0, "012345", machines)
    assert distance(one, member(0, "304152", machines)) == 0
    assert distance(one, member(0, "120345", machines)) == 4
    assert distance(one, member(0, "013452", (0, 0, 1, 1, 1, 1))) == 2


@pytest.mark.parametrize(("closeness", "kept"), [(0.3, [1, 3, 4]), (0, [1, 2, 3])])
@pytest.mark.parametrize("last", range(4))
def test_elites_drop_the_worse_of_a_close_pair_or_else_the_worst(last, closeness, kept):
    members = [member(1, "012345"), member(2, "102345"), member(3, "543210"), member(4, "345012")]
    members.append(members.pop(last))
    assert costs_kept(members, 3, closeness) == kept


@pytest.mark.parametrize("closeness", [0, 0.3, 5])
def test_elites_keep_the_best_that_they_have_met_in_front(closeness):
    generator = np.random.default_rng(0)
    for _ in range(10):
        members = [member(cost, generator.permutation(6)) for cost in generator.permutation(20)]
        kept = costs_kept(members, 4, closeness)
        assert (len(kept), kept[0], kept) == (4, 0, sorted(kept))
