"""A schedule's cost and broken rules, in plain Python. Shares nothing with the kernels."""

import math
from collections import defaultdict
from collections.abc import Iterator

from rlgdm.engine.result import Verdict
from rlgdm.errors import InputError, abridged

from .calendars import Diaries
from .data import Shop, ShopPlan, shown
from .report import LateJob, Report
from .rules import Rules, Slot
from .times import SLACK


def slots_of(rules: Rules, plan: ShopPlan) -> dict[int, Slot]:
    """By task, in the plan's order."""
    slots = {}
    for each in plan.operations:
        place = f"operations, {each.job} step {each.step}"
        task, machine = rules.locate(each, place)
        if task in slots:
            raise InputError(f"{place}: listed twice")
        start, end = (rules.times.number(moment, place) for moment in (each.start, each.end))
        slots[task] = Slot(machine, start, end)
    return slots


class Audit:
    """Of the tasks that have slots. Work that has started is a fact, and is not judged."""

    def __init__(self, rules: Rules, slots: dict[int, Slot]) -> None:
        self._rules, self._slots, self._at = rules, slots, rules.times.shown
        self._shop = rules.shop
        self.makespan = max([0.0, *(slot.end for slot in slots.values())])
        self._since = min([0.0, *(slot.start for slot in slots.values())])
        self._machine_work = [0.0] * len(self._shop.machines)
        self._pool_work = [0.0] * len(self._shop.pools)
        self.violations = [
            f"{rules.name(task)} {fault}" for task in slots for fault in self._faults(task)
        ]
        self.violations += [*self._machines(), *self._pools()]

    def _worked(self, diaries: Diaries, start: float, end: float) -> float:
        if not diaries:
            return max(end - start, 0.0)
        return self._rules.calendars.hours(diaries, self._since, self.makespan).worked(start, end)

    def _faults(self, number: int) -> Iterator[str]:
        rules, slot = self._rules, self._slots[number]
        task, machines = rules.tasks[number], self._shop.machines
        if (pinned := rules.pinned_machine.get(number, slot.machine)) != slot.machine:
            yield f"is pinned to {machines[pinned].id}"
        if (pin := rules.pinned.get(number)) and math.dist(pin[1:], slot[1:]) > SLACK:
            yield f"is pinned from {self._at(pin.start)} to {self._at(pin.end)}"
        diaries = rules.calendars.of(slot.machine, task.needs)
        ahead = self._worked(diaries, max(slot.start, rules.now), slot.end)
        self._machine_work[slot.machine] += ahead
        for pool, units in task.needs.items():
            self._pool_work[pool] += units * ahead
        yield from self._too_early(number)
        if slot.machine not in task.durations:
            yield f"cannot run on {machines[slot.machine].id}"
        elif not rules.has_started(number):
            yield from self._wrong_length(
                task.durations[slot.machine], task.pausable, diaries, slot
            )

    def _wrong_length(
        self, duration: float, pausable: bool, diaries: Diaries, slot: Slot
    ) -> Iterator[str]:
        length = worked = slot.end - slot.start
        takes = f"takes {shown(duration)} {self._shop.unit}"
        if diaries and duration and length > 0:
            worked = self._worked(diaries, slot.start, slot.end)
        if worked < length - SLACK and not (pausable and abs(worked - duration) <= SLACK):
            span = f"{self._at(slot.start)} to {self._at(slot.end)}"
            if not pausable:
                yield f"runs from {span}, when {self._shop.machines[slot.machine].id} " + (
                    "or a pool that it needs is closed for some of the time"
                )
            else:
                yield f"{takes}, but has {shown(worked)} open from {span}"
        elif length < -SLACK:
            yield "ends before it starts; in a spreadsheet, clear its end to have it worked out"
        elif abs(worked - duration) > SLACK:
            yield f"{takes}, not {shown(length)}"

    def _too_early(self, number: int) -> Iterator[str]:
        rules, slot = self._rules, self._slots[number]
        task, started = rules.tasks[number], rules.has_started(number)
        if started:
            waited = (each for each in task.predecessors if not rules.has_started(each))
            yield from (f"has started, so pin {rules.name(each)} before now too" for each in waited)
            return
        if slot.start < (release := max(rules.now, rules.orders[task.job].release)) - SLACK:
            yield f"starts at {self._at(slot.start)}, but may not before {self._at(release)}"
        for earlier in task.predecessors:
            if before := self._slots.get(earlier):
                ready = before.end + rules.tasks[earlier].wait
                if rules.transports:
                    ready += rules.transport(before.machine, slot.machine)
                if slot.start < ready - SLACK:
                    yield (
                        f"starts at {self._at(slot.start)}, but must wait for "
                        f"{rules.name(earlier)} until {self._at(ready)}"
                    )

    def _machines(self) -> Iterator[str]:
        rules, lines = self._rules, defaultdict(list)
        for number in sorted(
            self._slots, key=lambda task: [round(t, 6) for t in self._slots[task][1:]]
        ):
            lines[self._slots[number].machine].append(number)
        for machine, line in lines.items():
            name, family = (
                self._shop.machines[machine].id,
                self._shop.machines[machine].initial_family,
            )
            last, free, changeover = None, 0.0, rules.changeovers.get(machine)
            for number in line:
                slot = self._slots[number]
                if changeover and not rules.has_started(number):
                    (family, ready), changeover = changeover, None
                    if slot.start < ready - SLACK:
                        yield f"{rules.name(number)} starts during the changeover on {name}"
                    free = max(free, min(ready, slot.start))
                setup = rules.setup(machine, family, rules.tasks[number].family)
                if last is not None and slot.start < free - SLACK:
                    yield f"{rules.name(last)} and {rules.name(number)} overlap on {name}"
                elif setup and not rules.has_started(number):
                    # Whoever pins a start vouches for a setup that has begun.
                    since = free if number in rules.pinned else max(free, rules.now)
                    self._machine_work[machine] += setup
                    room = self._worked(rules.calendars.machines[machine], since, slot.start)
                    if room < setup - SLACK:
                        yield (
                            f"{name} needs a setup of {shown(setup)} {self._shop.unit} from "
                            f"{family} before {rules.name(number)}, but has {shown(room)}"
                        )
                if last is None or slot.end >= free:
                    last, free, family = number, slot.end, rules.tasks[number].family

    def _pools(self) -> Iterator[str]:
        rules, events = self._rules, defaultdict[int, list[tuple[float, int, int]]](list)
        for number, slot in self._slots.items():
            start = max(slot.start, rules.now) + SLACK
            for pool, units in rules.tasks[number].needs.items() if slot.end > start else ():
                events[pool] += [(start, units, number), (slot.end, -units, number)]
        for pool, changes in events.items():
            record, holders, held = self._shop.pools[pool], set[int](), 0
            for time, units, number in sorted(changes):
                holders ^= {number}
                held += units
                if held > record.units >= held - units:
                    names = ", ".join(abridged([rules.name(each) for each in sorted(holders)]))
                    yield (
                        f"{record.id} has {record.units}, but {held} are needed at "
                        f"{self._at(time - SLACK)}, by {names}"
                    )

    def delays(self) -> dict[int, float]:
        """By job, of those that are late."""
        delays: dict[int, float] = {}
        for number, slot in self._slots.items():
            job = self._rules.tasks[number].job
            if (delay := slot.end - self._rules.orders[job].due) > max(delays.get(job, 0), SLACK):
                delays[job] = delay
        return delays

    def _share(self, work: float, diaries: Diaries, units: int = 1) -> float:
        capacity = units * self._worked(diaries, self._rules.now, self.makespan)
        return round(work / capacity, 6) if capacity else 0.0

    def report(self) -> Report:
        shop, calendars = self._shop, self._rules.calendars
        machines = zip(shop.machines, self._machine_work, calendars.machines, strict=True)
        pools = zip(shop.pools, self._pool_work, calendars.pools, strict=True)
        load = {each.id: self._share(work, diaries) for each, work, diaries in machines}
        late = sorted(self.delays().items(), key=lambda each: -each[1])
        return Report(
            unit=shop.unit,
            makespan=self.makespan,
            bottleneck=max(load, key=load.__getitem__) if any(load.values()) else None,
            machine_load=load,
            pool_load={each.id: self._share(work, of, each.units) for each, work, of in pools},
            late=[LateJob(job=shop.jobs[job].id, by=round(delay, 9)) for job, delay in late],
        )


def check(shop: Shop, plan: ShopPlan) -> Verdict:
    rules = Rules(shop)
    slots = slots_of(rules, plan)
    audit, objective, costs = Audit(rules, slots), rules.objective, {}
    missing = [f"{rules.name(task)} is missing" for task in rules.sequence if task not in slots]
    if objective.makespan:
        costs["makespan"] = objective.makespan * audit.makespan
    if objective.tardiness:
        delays = (rules.orders[job].priority * delay for job, delay in audit.delays().items())
        costs["tardiness"] = objective.tardiness * math.fsum(delays)
    return Verdict(costs, missing + audit.violations, audit.report())


def require_possible_pins(rules: Rules) -> None:
    if rules.pinned and (faults := Audit(rules, rules.pinned).violations):
        raise InputError(f"pins: {'; '.join(abridged(faults))}", [f"pins, {f}" for f in faults])
