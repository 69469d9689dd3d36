"""Generated factories with every rule, beside PyJobShop (the `peers` extra).

PyJobShop is given each rule exactly, in half minutes, except that its setups pass on the clock, so
that a break can hide one, where ours take open time. That is laxer: our checker may object.
Its horizon always holds our plans. The time that it takes to build its model is not counted.
From nothing it often finds no plan at all, so `--warm` starts it from rlgdm's plan after one step.
"""

import argparse
import sys
from itertools import pairwise, permutations
from pathlib import Path

import pyjobshop
from public import THREADS
from pyjobshop.solvers.ortools import CPModel

import rlgdm
from rlgdm.measuring import paired

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from exact_shop import TICKS, Glossary, Row, runs

JOBS = {101 + number: 88 + round(number * (320 - 88) / 9) for number in range(10)}  # by seed
WEEK = 7 * 24 * 60
ROOM = 1.5  # the peer's horizon over our makespan, before rounding up to whole weeks
BINDING_SECONDS = 0.3
# CP-SAT's full presolve had not ended after 2 s on ten jobs, where this one takes 0.3 s.
LIGHT_PRESOLVE = {"cp_model_probing_level": 0, "symmetry_level": 0, "max_presolve_iterations": 1}


def without(key, part):
    """The document with this key taken out at every depth."""
    if isinstance(part, dict):
        return {name: without(key, value) for name, value in part.items() if name != key}
    return [without(key, item) for item in part] if isinstance(part, list) else part


def relaxations(document):
    """The factory without each of its rules in turn."""
    yield "priorities", without("priority", document)
    yield "releases", without("release", document)
    yield "setups", without("setups", document)
    yield "pools", without("needs", document)
    yield "calendars", without("calendar", without("closed", document))
    yield "waits", without("wait", document)
    yield "assemblies", without("after", document)


def slack_rules(shop):
    """A rule binds if a plan made without it breaks it, or, for priorities, costs more."""

    def solved(problem):
        result = rlgdm.solve(problem, BINDING_SECONDS, threads=1, controller="rule")
        assert result.feasible
        return result

    for name, document in relaxations(shop.model_dump()):
        verdict = rlgdm.check(shop, solved(rlgdm.Shop.from_dict(document)))
        if name == "priorities":
            cost = solved(shop).cost
            print(f"  without {name}: costs {verdict.cost:.0f} against {cost:.0f}")
            binds = verdict.cost > cost
        else:
            print(f"  without {name}: {len(verdict.violations)} violations")
            binds = not verdict.feasible
        if not binds:
            yield name


class Peer(Glossary):
    """A generated factory in PyJobShop's terms."""

    def __init__(self, shop, horizon):
        super().__init__(shop, horizon)
        self.model = model = pyjobshop.Model()
        self.machines = {
            name: model.add_machine(self._breaks(hours), name=name)
            for name, hours in self.machine_hours.items()
        }
        self.pools = {
            pool.id: model.add_renewable(pool.units, self._breaks(self.pool_hours[pool.id]))
            for pool in shop.pools
        }
        self.tasks, self.openings = {}, {}
        for job in shop.jobs:
            self._add_job(job)
        for key, task in self.tasks.items():
            for earlier in self.predecessors(key):
                wait = round(TICKS * (self.operations[earlier].wait or 0))
                model.add_end_before_start(self.tasks[earlier], task, wait)
        for machine in shop.machines:
            self._add_setups(machine)
        model.set_objective(weight_total_tardiness=1)

    def solve(self, seconds, start=None):
        """Its result, and its plan if it found one."""
        solver = CPModel(self.model.data())
        if start:
            self._hint(solver, start)
        result = solver.solve(seconds, num_workers=THREADS, **LIGHT_PRESOLVE)
        rows = [
            Row(key, self.model.resources[min(task.resources)].name, task.start, task.end)
            for key, task in zip(self.tasks, result.best.tasks, strict=False)
        ]
        return result, rlgdm.ShopPlan.from_dict(self.plan(rows)) if rows else None

    def _hint(self, solver, plan):
        data, rows = self.model.data(), {row.key: row for row in self.rows(plan)}
        spans = [(rows[key].machine, rows[key].start, rows[key].end) for key in self.tasks]
        spans += [(name, opening, opening) for name, opening in self.openings.items()]
        tasks, lines = [], [[] for _ in self.machines]
        for task, (name, start, end) in enumerate(spans):
            machine = list(self.machines).index(name)
            (index,) = (i for i in data.task2modes(task) if machine in data.modes[i].resources)
            mode = data.modes[index]
            paused = end - start - mode.duration
            tasks.append(pyjobshop.ScheduledTask(index, mode.resources, start, end, breaks=paused))
            lines[machine].append((start, end, task))
        solver.variables.warmstart(pyjobshop.Solution(data, tasks))
        # That hints an arc to every later task, where a circuit has one only to the next.
        hint = solver.model.proto.solution_hint
        values = dict(zip(hint.vars, hint.values, strict=True))
        for machine, line in enumerate(lines):
            sequence = solver.variables.sequence_vars[machine]
            used = set(
                pairwise([sequence.DUMMY, *(row[2] for row in sorted(line)), sequence.DUMMY])
            )
            for (one, other), arc in sequence.arcs.items():
                if one != other:
                    values[arc.index] = int((one, other) in used)
        hint.values.clear()
        hint.values.extend(values.values())

    @staticmethod
    def _breaks(hours):
        return [(start, end) for start, end, is_open in runs(hours) if not is_open]

    def _add_job(self, job):
        model, release = self.model, self.tick(job.release or 0)
        due = self.tick(job.due, is_an_end=True)
        order = model.add_job(round(job.priority), release, self.horizon, due)
        for step, operation in enumerate(self.routing(job.id), 1):
            key, pausable = (job.id, step), bool(operation.pausable)
            task = model.add_task(order, release, latest_end=self.horizon, allow_breaks=pausable)
            self.tasks[key], needs = task, self.needs(key)
            for name in operation.machines:
                resources = [self.machines[name], *(self.pools[pool] for pool in needs)]
                model.add_mode(task, resources, self.duration(key, name), [0, *needs.values()])

    def _add_setups(self, record):
        """A task of no duration, as the machine first opens, stands for its initial family."""
        model, machine = self.model, self.machines[record.id]
        opening = self.openings[record.id] = int(self.machine_hours[record.id].argmax())
        first = model.add_task(earliest_start=opening, latest_start=opening)
        model.add_mode(first, machine, 0)
        tasks = [(first, record.initial_family)] + [
            (task, self.family(key))
            for key, task in self.tasks.items()
            if record.id in self.operations[key].machines
        ]
        families = {family for _, family in tasks}
        times = {pair: self.setup(record.id, *pair) for pair in permutations(families, 2)}
        for (one, previous), (other, following) in permutations(tasks, 2):
            if time := times.get((previous, following)):
                model.add_setup_time(machine, one, other, time)


def compare(shop, options):
    """Our cost and PyJobShop's, or None if it found no plan."""
    ours = rlgdm.solve(shop, options.time, seed=1, threads=THREADS, controller=options.controller)
    assert ours.feasible
    print(f"  rlgdm: {ours.cost:.1f} for {len(ours.plan.operations)} operations", flush=True)
    latest, start = ours.report.makespan, None
    if options.warm:
        first = rlgdm.solve(shop, steps=1, threads=1, controller="rule")
        latest, start = max(latest, first.report.makespan), first.plan
        print(f"  PyJobShop starts from {first.cost:.1f}", flush=True)
    result, plan = Peer(shop, -(-ROOM * latest // WEEK) * WEEK).solve(options.peer_time, start)
    if plan is None:
        print(f"  PyJobShop: no plan ({result.status.value})", flush=True)
        return None
    # Its plan's own cost: `result.objective` can overstate it when the search is cut short.
    cost, broken = result.best.objective / TICKS, len(rlgdm.check(shop, plan).violations)
    print(f"  PyJobShop: {cost:.1f} ({result.status.value}), {broken} violations", flush=True)
    return ours.cost, cost


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--binding", action="store_true", help="list the rules that do not bind")
    arguments.add_argument("--warm", action="store_true", help="give PyJobShop a first plan")
    arguments.add_argument("--controller", default="learned")
    arguments.add_argument("--time", type=float, default=10)
    arguments.add_argument("--peer-time", type=float, default=60)
    arguments.add_argument("--only", type=int, nargs="+", default=list(JOBS), choices=JOBS)
    arguments.add_argument("--jobs", type=int, help="one size for all, in place of 88 to 320")
    options, pairs = arguments.parse_args(), []
    for seed in options.only:
        shop = rlgdm.example("shop", options.jobs or JOBS[seed], seed)
        print(f"seed {seed}, {len(shop.jobs)} jobs", flush=True)
        if options.binding:
            print("  does not bind:", [*slack_rules(shop)], flush=True)
        elif pair := compare(shop, options):
            pairs.append(pair)
    if len(pairs) > 1:
        print(f"above PyJobShop, on the {len(pairs)} of {len(options.only)} where it found a plan:")
        print(f"  {paired([[ours - theirs] for ours, theirs in pairs])} weighted minutes")
        if all(theirs for _, theirs in pairs):
            print(f"  {paired([[100 * (ours / theirs - 1)] for ours, theirs in pairs])}%")
