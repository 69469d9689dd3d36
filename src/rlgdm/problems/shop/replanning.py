"""A shop as it stands at some moment of a plan."""

import datetime
from typing import Any

from rlgdm.errors import InputError

from .check import slots_of
from .data import Changeover, Pin, Shop, ShopPlan
from .rules import Rules, Slot
from .times import SLACK, Times


def _changeover(
    rules: Rules, slots: dict[int, Slot], machine: int, now: float
) -> Changeover | None:
    """The last setup that the plan must have begun, unless work has started since."""
    record = rules.shop.machines[machine]
    line = sorted((task for task in slots if slots[task].machine == machine), key=slots.__getitem__)
    started = [task for task in line if slots[task].start < now]
    family = rules.tasks[started[-1]].family if started else record.initial_family
    earlier = None if started and slots[started[-1]].start >= rules.now else record.changeover
    if len(line) > len(started):
        task = line[len(started)]
        start, wanted = slots[task].start, rules.tasks[task].family
        hours = rules.calendars.hours(rules.calendars.machines[machine], now, start)
        setup = rules.setup(machine, earlier.family if earlier else family, wanted)
        if hours.worked(now, start) < setup - SLACK:
            return Changeover(family=wanted, end=rules.times.moment(start))
    return earlier


def replanned(
    old: Shop, plan: ShopPlan, moment: float | datetime.date | str, changes: dict[str, Any]
) -> dict[str, Any]:
    """The new shop's fields."""
    fields: dict[str, Any] = dict(old) | changes | {"now": moment}
    shop, rules = Shop.from_dict(fields | {"pins": []}), Rules(old)
    now, slots = Times(shop).now, slots_of(rules, plan)
    if now < rules.now:
        raise InputError(f"now may not go back before {rules.times.shown(rules.now)}")
    pins = [Pin.from_dict(pin) for pin in fields["pins"] or []]
    timed = {(pin.job, pin.step) for pin in pins if pin.start is not None}
    started = {
        (each.job, each.step): Pin(**dict(each))
        for each, slot in zip(plan.operations, slots.values(), strict=True)
        if slot.start < now and (each.job, each.step) not in timed
    }
    kept = [pin for pin in pins if (pin.job, pin.step) not in started]
    machines = {each.id: each for each in shop.machines}
    for number, each in enumerate(old.machines):
        if each.id in machines and machines[each.id].changeover in (None, each.changeover):
            update = {"changeover": _changeover(rules, slots, number, now)}
            machines[each.id] = machines[each.id].model_copy(update=update)
    return fields | {"pins": [*started.values(), *kept], "machines": list(machines.values())}
