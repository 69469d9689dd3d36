"""A CP-SAT model of docs/shops.md: a second reading, which shares only the records.

Times are whole ticks from 0 to a horizon, so it suits only shops whose times all fall on those.
An operation's key is its job's id and its step.
"""

import datetime
import math
from fractions import Fraction
from itertools import pairwise, permutations, product
from typing import NamedTuple

import numpy as np
from ortools.sat.python import cp_model

TICKS = 2  # in one of the shop's units
HORIZON = 240  # units: ten days, in hours
UNIT_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3_600, "days": 86_400}
WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
A_MONDAY = datetime.datetime(2024, 1, 1)  # time 0 for a shop without dates
DAY = datetime.timedelta(days=1)
STATUSES = {cp_model.OPTIMAL: "optimal", cp_model.INFEASIBLE: "infeasible"}


class Row(NamedTuple):
    """A row of a plan, in ticks."""

    key: tuple[str, int]
    machine: str
    start: int
    end: int


def ticks(units):
    count = round(units * TICKS)
    assert math.isclose(count, units * TICKS, abs_tol=1e-5), f"{units} is between ticks"
    return count


def runs(values):
    """The start, the end and the value of each run of equal values."""
    edges = [0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)]
    return [(start, end, values[start].item()) for start, end in pairwise(edges)]


def matched(rows, one, other):
    """The time from the most specific row of (one, other, time), or None if there is none."""
    patterns = [[(one, other)]]
    if one != other:
        patterns += [[(one, None), (None, other)], [(None, None)]]
    for pairs in patterns:
        if times := [time for *pair, time in rows if tuple(pair) in pairs]:
            return ticks(max(times))
    return None


def at_midnight(date):
    is_timed = isinstance(date, datetime.datetime)
    return date if is_timed else datetime.datetime.combine(date, datetime.time())


def falls_on(names, date):
    part = "weekday" if date.weekday() < 5 else "weekend"
    return any(name.startswith((part, WEEKDAYS[date.weekday()])) for name in names)


class Glossary:
    """What a shop's records stand for."""

    def __init__(self, shop, horizon=HORIZON):
        self.shop, self.horizon = shop, ticks(horizon)
        self.origin = at_midnight(shop.start or A_MONDAY)
        self.unit = datetime.timedelta(seconds=UNIT_SECONDS[shop.unit])
        self.now = self.tick(shop.now or 0)
        self.jobs = {job.id: job for job in shop.jobs}
        self.products = {each.id: each for each in shop.products}
        self.operations = {
            (job.id, step): operation
            for job in shop.jobs
            for step, operation in enumerate(self.routing(job.id), 1)
        }
        self.pins = {(pin.job, pin.step): pin for pin in shop.pins}
        self.machine_hours = {machine.id: self._hours(machine) for machine in shop.machines}
        self.pool_hours = {pool.id: self._hours(pool) for pool in shop.pools}

    def tick(self, moment, is_an_end=False):
        if not isinstance(moment, datetime.date):
            return ticks(moment)
        is_whole_day = is_an_end and not isinstance(moment, datetime.datetime)
        return ticks((at_midnight(moment) + is_whole_day * DAY - self.origin) / self.unit)

    def moment(self, tick):
        return self.origin + tick / TICKS * self.unit if self.shop.start else tick / TICKS

    def rows(self, plan):
        return [
            Row((each.job, each.step), each.machine, self.tick(each.start), self.tick(each.end))
            for each in plan.operations
        ]

    def plan(self, rows):
        operations = [
            {"job": job, "step": step, "machine": machine}
            | {"start": self.moment(start), "end": self.moment(end)}
            for (job, step), machine, start, end in rows
        ]
        return {"operations": operations}

    def routing(self, name):
        job = self.jobs[name]
        return job.operations or self.products[job.product].operations

    def family(self, key):
        job = self.jobs[key[0]]
        inherited = job.product and (self.products[job.product].family or job.product)
        return self.operations[key].family or job.family or inherited or job.id

    def duration(self, key, machine):
        operation, quantity = self.operations[key], self.jobs[key[0]].quantity
        return ticks(operation.machines[machine] * quantity + (operation.fixed_time or 0))

    def needs(self, key):
        return {pool: units for pool, units in (self.operations[key].needs or {}).items() if units}

    def is_timed(self, key):
        return key in self.pins and self.pins[key].start is not None

    def has_started(self, key):
        return self.is_timed(key) and self.tick(self.pins[key].start) < self.now

    def follows(self, key):
        (job, step), steps = key, self.operations[key].follows
        return {(job, each) for each in ([step - 1] if steps is None else steps) if each}

    def predecessors(self, key):
        """A whole job comes after others by its first steps, and before them by its last."""
        found = self.follows(key)
        of_the_job = None if found else self.jobs[key[0]].after
        for each in [*(self.operations[key].after or []), *(of_the_job or [])]:
            steps = {(each.job, step + 1) for step in range(len(self.routing(each.job)))}
            last = steps.difference(*map(self.follows, steps))
            found |= {(each.job, each.step)} if each.step else last
        return sorted(found)

    def setup(self, machine, previous, following):
        if previous is None:
            return 0
        own = [row for row in self.shop.setups if machine in (row.machines or [])]
        for rows in (own, [row for row in self.shop.setups if not row.machines]):
            time = matched(
                [(row.previous, row.next, row.time) for row in rows], previous, following
            )
            if time is not None:
                return time
        return 0

    def transport(self, origin, destination):
        rows = [(row.origin, row.destination, row.time) for row in self.shop.transport]
        return matched(rows, origin, destination) or 0

    def ends(self, key, machine):
        """The operation's end, for each start that the calendars allow."""
        duration, pools = self.duration(key, machine), self.needs(key)
        if self.has_started(key) and self.pins[key].end is not None:
            return {self.tick(self.pins[key].start): self.tick(self.pins[key].end)}
        if not duration:
            is_timed = self.is_timed(key)
            starts = [self.tick(self.pins[key].start)] if is_timed else range(self.horizon + 1)
            return {start: start for start in starts}
        hours = [self.machine_hours[machine], *(self.pool_hours[pool] for pool in pools)]
        working = np.flatnonzero(np.all(hours, axis=0)).tolist()
        is_pausable = self.operations[key].pausable
        # Pausable work may begin with a pause, but only a pin has a reason to.
        if self.has_started(key) or (self.is_timed(key) and is_pausable):
            start = self.tick(self.pins[key].start)
            rest = [tick for tick in working if tick >= start][duration - 1 :]
            if is_pausable and rest:
                return {start: rest[0] + 1}
            return {start: start + duration} if self.has_started(key) else {}
        return {
            start: last + 1
            for start, last in zip(working, working[duration - 1 :], strict=False)
            if is_pausable or last + 1 == start + duration
        }

    def _hours(self, resource):
        """Whether it is open during each tick."""
        is_open, closed = np.ones(self.horizon, bool), list(resource.closed)

        def mark(start, end, value):
            is_open[max(self.tick(start), 0) : max(self.tick(end, is_an_end=True), 0)] = value

        for calendar in self.shop.calendars:
            if calendar.id == resource.calendar:
                is_open[:] = not (calendar.shifts or calendar.open)
                for start, end in self._shifts(calendar):
                    mark(start, end, True)
                for period in calendar.open:
                    mark(period.start, period.end, True)
                closed += calendar.closed
        for period in closed:
            mark(period.start, period.end, False)
        return is_open

    def _shifts(self, calendar):
        days = range(-1, self.horizon / TICKS * self.unit // DAY + 2)
        for day, shift in product(days, calendar.shifts):
            midnight = at_midnight(self.origin.date()) + day * DAY
            start, end = (
                midnight + datetime.timedelta(hours=int(time[:2]), minutes=int(time[3:]))
                for time in (shift.start, shift.end)
            )
            if falls_on(shift.days, midnight):
                yield start, end if end > start else end + DAY


class ShopModel(Glossary):
    def __init__(self, shop):
        super().__init__(shop)
        self.model = cp_model.CpModel()
        self.start, self.end, self.on, self.arcs = {}, {}, {}, {}
        self.held = {machine.id: [] for machine in shop.machines}
        self.taken = {pool.id: [] for pool in shop.pools}
        for key in self.operations:
            self._place(key)
        for key in self.operations:
            for earlier in self.predecessors(key):
                self._precede(earlier, key)
        for machine in shop.machines:
            self._sequence(machine)
        for pool in shop.pools:
            if self.taken[pool.id]:
                self.model.add_cumulative(*zip(*self.taken[pool.id], strict=True), pool.units)
        self._minimise()

    def solve(self):
        """The optimum and its rows, or None twice if no plan exists."""
        solver = self._solved(self.model)
        if solver is None:
            return None, None
        rows = []
        for machine, arcs in self.arcs.items():
            following = {one: other for (one, other), arc in arcs.items() if solver.value(arc)}
            key = None
            while key := following[key]:
                times = solver.value(self.start[key]), solver.value(self.end[key])
                rows.append(Row(key, machine, *times))
        return solver.objective_value / self.scale, rows

    def cost_of(self, rows):
        """None if the rows break a rule."""
        if sorted(row.key for row in rows) != sorted(self.operations):
            return None
        model = self.model.clone()
        for key, machine, start, end in rows:
            model.add_bool_and([self.on[key].get(machine, False)])
            model.add(self.start[key] == start)
            model.add(self.end[key] == end)
        in_order = sorted(rows, key=lambda row: (row.start, row.end))  # ties keep the plan's order
        for machine, arcs in self.arcs.items():
            line = [None, *(row.key for row in in_order if row.machine == machine), None]
            model.add_bool_and([arcs.get(pair, False) for pair in pairwise(line)])
        solver = self._solved(model)
        return None if solver is None else solver.objective_value / self.scale

    @staticmethod
    def _solved(model):
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        # On models this small, these cost more than they save.
        solver.parameters.linearization_level = solver.parameters.cp_model_probing_level = 0
        solver.parameters.symmetry_level, solver.parameters.max_presolve_iterations = 0, 1
        return solver if STATUSES[solver.solve(model)] == "optimal" else None

    def _time(self):
        return self.model.new_int_var(0, self.horizon, "")

    def _one_of(self, count, condition=1):
        literals = [self.model.new_bool_var("") for _ in range(count)]
        self.model.add(sum(literals) == condition)
        return literals

    def _place(self, key):
        model, pin, machines = self.model, self.pins.get(key), self.operations[key].machines
        start, span, end = self._time(), self._time(), self._time()
        self.start[key], self.end[key] = start, end
        self.on[key] = dict(zip(machines, self._one_of(len(machines)), strict=True))
        if pin:
            model.add_bool_and([self.on[key].get(pin.machine, False)])
            for variable, moment in ((start, pin.start), (end, pin.end)):
                if moment is not None:
                    model.add(variable == self.tick(moment))
        if not self.has_started(key):
            model.add(start >= max(self.now, self.tick(self.jobs[key[0]].release or 0)))
        for machine, is_on in self.on[key].items():
            starts = {}  # by the time from start to end
            for first, last in self.ends(key, machine).items():
                starts.setdefault(last - first, []).append(first)
            for length, is_so in zip(starts, self._one_of(len(starts), is_on), strict=True):
                allowed = cp_model.Domain.from_values(starts[length])
                model.add_linear_expression_in_domain(start, allowed).only_enforce_if(is_so)
                model.add(span == length).only_enforce_if(is_so)
            interval = model.new_optional_interval_var(start, span, end, is_on, "")
            self.held[machine].append(interval)
            length = self.duration(key, machine)
            if self.has_started(key):  # it holds its pools from now to its real end
                length = max(max(self.ends(key, machine).values()) - self.now, 0)
                interval = model.new_optional_fixed_size_interval_var(self.now, length, is_on, "")
            for pool, units in self.needs(key).items() if length else ():
                self.taken[pool].append((interval, units))

    def _precede(self, earlier, key):
        gap = self.start[key] - self.end[earlier]
        if self.has_started(key):  # a fact, even if it ran out of order
            self.model.add_bool_and([self.has_started(earlier)])
            return
        wait = ticks(self.operations[earlier].wait or 0)
        self.model.add(gap >= wait)
        for origin, destination in product(self.on[earlier], self.on[key]):
            if time := self.transport(origin, destination):
                both = self.on[earlier][origin], self.on[key][destination]
                self.model.add(gap >= wait + time).only_enforce_if(both)

    def _open_time(self, machine, key, moment):
        """The machine's open time before `moment`, where the operation runs on it."""
        hours, total = self.machine_hours[machine], self._time()
        if hours.all():
            return moment
        pieces = runs(hours)
        choices = self._one_of(len(pieces), self.on[key][machine])
        for (start, end, is_open), is_within in zip(pieces, choices, strict=True):
            self.model.add_linear_constraint(moment, start, end).only_enforce_if(is_within)
            passed = int(hours[:start].sum()) + int(is_open) * (moment - start)
            self.model.add(total == passed).only_enforce_if(is_within)
        return total

    def _sequence(self, machine):
        model, name = self.model, machine.id
        keys = [key for key in self.operations if name in self.on[key]]
        nodes = [None, *keys]  # None stands before the first operation, and after the last
        arcs = {pair: model.new_bool_var("") for pair in [(None, None), *permutations(nodes, 2)]}
        self.arcs[name] = arcs
        skips = {(key, key): ~self.on[key][name] for key in keys}
        model.add_circuit([(*map(nodes.index, pair), arc) for pair, arc in (arcs | skips).items()])
        model.add_no_overlap(self.held[name])
        for key in keys:
            model.add_implication(self.on[key][name], ~arcs[None, None])
        for one, other in permutations(keys, 2):
            model.add(self.end[one] <= self.start[other]).only_enforce_if(arcs[one, other])
        changeover = machine.changeover
        for key in keys if changeover else ():
            if not self.has_started(key):
                ready = self.start[key] >= self.tick(changeover.end)
                model.add(ready).only_enforce_if(self.on[key][name])
        if not self.shop.setups:
            return
        freed = {None: 0} | {key: self._open_time(name, key, self.end[key]) for key in keys}
        by_now = int(self.machine_hours[name][: self.now].sum())
        for key in keys:
            begun = self._open_time(name, key, self.start[key])
            for one in nodes:
                family = self.family(one) if one else machine.initial_family
                changed = changeover and (one is None or self.has_started(one))
                family = changeover.family if changed else family
                time = self.setup(name, family, self.family(key))
                if time and one != key and not self.has_started(key):
                    model.add(begun >= freed[one] + time).only_enforce_if(arcs[one, key])
                    if changed:
                        ready = int(self.machine_hours[name][: self.tick(changeover.end)].sum())
                        model.add(begun >= ready + time).only_enforce_if(arcs[one, key])
                    if not self.is_timed(key):
                        model.add(begun >= by_now + time).only_enforce_if(arcs[one, key])

    def _minimise(self):
        dated = [job for job in self.shop.jobs if job.due is not None]
        weights = dict(self.shop.objective or {"makespan": not dated, "tardiness": bool(dated)})
        makespan = self._time()
        self.model.add_max_equality(makespan, self.end.values())
        terms = [(weights["makespan"], makespan)]
        for job in dated:
            due, lateness = self.tick(job.due, is_an_end=True), self._time()
            delays = [end - due for (name, _), end in self.end.items() if name == job.id]
            self.model.add_max_equality(lateness, [0, *delays])
            terms.append((weights["tardiness"] * job.priority, lateness))
        whole = math.lcm(*(Fraction(weight).limit_denominator().denominator for weight, _ in terms))
        self.model.minimize(sum(round(weight * whole) * time for weight, time in terms))
        self.scale = whole * TICKS
