"""What differs between two schedules."""

import math

from rlgdm.files.wording import counted
from rlgdm.problems.family import Changes

from .check import slots_of
from .data import Shop, ShopPlan, shown
from .report import Report
from .rules import Rules, Slot
from .times import SLACK


def changes(
    shop: Shop, before: ShopPlan, after: ShopPlan, reports: tuple[Report, Report]
) -> Changes:
    rules = Rules(shop)
    old, new = slots_of(rules, before), slots_of(rules, after)

    def where(slot: Slot | None) -> str:
        if slot is None:
            return "(missing)"
        return f"{shop.machines[slot.machine].id} at {rules.times.shown(slot.start)}"

    both = old.keys() & new.keys()
    moved = {task for task in both if old[task].machine != new[task].machine}
    retimed = {task for task in both - moved if math.dist(old[task][1:], new[task][1:]) > SLACK}
    was, now = ({each.job: each.by for each in report.late} for report in reports)
    summary = [
        "the last operation ends: {} → {}".format(
            *(rules.times.shown(r.makespan) for r in reports)
        ),
        *[f"late jobs: {len(was):,} → {len(now):,}"] * bool(was or now),
        f"another machine for {counted(len(moved), 'operation')}, "
        f"and only another time for {len(retimed):,}",
    ]
    details = [
        f"{job} is late by {shown(was.get(job, 0))} → {shown(now.get(job, 0))} {shop.unit}"
        for job in was | now
        if was.get(job) != now.get(job)
    ]
    details += [
        f"{rules.name(task)}: {where(old.get(task))} → {where(new.get(task))}"
        for task in sorted(moved | retimed | (old.keys() ^ new.keys()))
    ]
    return Changes(summary, details)
