"""Each operation in a shop that it had to itself: where it fits, and how soon it could end."""

import math
from typing import NamedTuple

from .data import Shop, shown
from .rules import Rules
from .times import SLACK


class Earliest(NamedTuple):
    ready: list[float]
    ends: list[dict[int, float]]  # by the machines on which the task fits
    reasons: list[str]  # why no schedule exists


def _why_nowhere(rules: Rules, number: int, machines: list[int], ready: float) -> str:
    shop, task = rules.shop, rules.tasks[number]
    for pool, units in task.needs.items():
        if units > shop.pools[pool].units:
            return f"it needs {units} of {shop.pools[pool].id}, which has {shop.pools[pool].units}"
    names = " or ".join(shop.machines[machine].id for machine in machines)
    if task.needs:
        names += f", together with {' and '.join(shop.pools[pool].id for pool in task.needs)},"
    duration = shown(min(task.durations[machine] for machine in machines))
    return (
        f"from {rules.times.shown(ready)} on, {names} is never open for {duration} {shop.unit}"
        + (" in all" if task.pausable else " on end, and it may not pause")
    )


def earliest(rules: Rules) -> Earliest:
    count, pools = len(rules.tasks), rules.shop.pools
    found = Earliest([0.0] * count, [{} for _ in range(count)], [])
    done = [0.0] * count  # with the wait
    for number in rules.sequence:
        task = rules.tasks[number]
        waits = [done[each] for each in task.predecessors]
        found.ready[number] = ready = max(rules.now, rules.orders[task.job].release, *waits)
        if pin := rules.pinned.get(number):
            for each in task.predecessors:
                ends = found.ends[each]
                arrivals = (end + rules.transport(at, pin.machine) for at, end in ends.items())
                ready = max(
                    ready, min(arrivals, default=ready) + rules.tasks[each].wait * bool(ends)
                )
            if ready > pin.start + SLACK and not rules.has_started(number):
                found.reasons.append(
                    f"{rules.name(number)} is pinned at {rules.times.shown(pin.start)}, but what "
                    f"comes before it cannot be done until {rules.times.shown(ready)}"
                )
            found.ready[number], ends = pin.start, {pin.machine: pin.end}
        else:
            pinned = rules.pinned_machine.get(number)
            machines = list(task.durations) if pinned is None else [pinned]
            short = any(units > pools[pool].units for pool, units in task.needs.items())
            ends = {
                machine: end
                for machine in machines
                if not (short and task.durations[machine])
                and (end := rules.earliest_end(task, machine, ready, task.pausable)) < math.inf
            }
            if not ends:
                why = _why_nowhere(rules, number, machines, ready)
                found.reasons.append(f"{rules.name(number)} fits nowhere: {why}")
        found.ends[number], done[number] = ends, min(ends.values(), default=ready) + task.wait
    return found


def obstacles(shop: Shop) -> list[str]:
    return earliest(Rules(shop)).reasons
