"""A schedule as a Gantt chart, with tables of its jobs and machines."""

import datetime
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from rlgdm.files.views import (
    Bar,
    Dated,
    Entry,
    Fact,
    Gantt,
    Lane,
    Order,
    Share,
    Span,
    Table,
    View,
    Worded,
)
from rlgdm.files.wording import counted, money

from .calendars import Hours
from .check import slots_of
from .data import Shop, ShopPlan
from .report import Report
from .rules import Rules
from .times import SLACK

COST_NAMES = {"makespan": "Time to finish everything", "tardiness": "Lateness of jobs"}
CLOCK_UNITS = {"d": 86_400, "h": 3_600, "min": 60, "s": 1}


def levels(shop: Shop) -> list[str]:
    return ["Which job and machine come next", "The order on each machine", "The finer timing"]


def _closed(hours: Hours, span: Span) -> list[Span]:
    gaps = zip([-math.inf, *hours.closes], [*hours.opens, math.inf], strict=True)
    clipped = ((max(start, span[0]), min(end, span[1])) for start, end in gaps)
    return [(start, end) for start, end in clipped if start < end]


def _open_time_before(hours: Hours, end: float, length: float, since: float) -> Iterator[Span]:
    """The last `length` of open time before `end`, as far back as `since`."""
    for window in reversed(range(bisect_left(hours.opens, end))):
        until = min(end, hours.closes[window])
        start = max(until - length, hours.opens[window], since)
        if start >= until - SLACK:
            return
        yield start, until
        length -= until - start


class _Viewer:
    def __init__(self, shop: Shop, plan: ShopPlan, report: Report | None) -> None:
        self._shop, self._report, self._rules = shop, report, Rules(shop)
        self._slots = slots = slots_of(self._rules, plan)
        self._products = {product.id: product.operations for product in shop.products}
        self._late = {each.job: each.by for each in report.late} if report else {}
        self._loads = report.machine_load if report else {}
        self._lines: dict[int, list[int]] = defaultdict(list)
        for task in sorted(slots, key=lambda task: slots[task][1:]):
            self._lines[slots[task].machine].append(task)
        times = [time for slot in slots.values() for time in slot[1:]]
        times += [self._rules.now] * (shop.now is not None or not times)
        first, last = min(times), max(times)
        # From time 0, unless the chart would then be mostly empty.
        first = 0.0 if 0 < first < last - first else first
        self._span = first, last if last > first else first + 1

    def _moment(self, time: float) -> str:
        moment = self._rules.times.moment(time)
        if not isinstance(moment, datetime.datetime):
            return money(time)
        seconds = ":%S" * (self._shop.unit == "seconds")
        return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M{seconds}}"

    def _when(self, time: float | None) -> Entry:
        if time is None or time == math.inf:
            return None
        return Dated(time, self._moment(time)) if self._shop.start else time

    def _length(self, time: float) -> str:
        """Beside dates, in the two largest units of the clock."""
        rest, parts = round(time * self._rules.times.unit_seconds), list[str]()
        if not (self._shop.start and rest):
            return f"{money(time)} {self._shop.unit}"
        for unit, seconds in CLOCK_UNITS.items():
            count, rest = divmod(rest, seconds)
            if count or parts:
                parts.append(f"{count:,} {unit}" * bool(count))
        return " ".join(parts[:2]).strip()

    def _bar(self, number: int, hours: Hours) -> Bar:
        task, slot = self._rules.tasks[number], self._slots[number]
        job = self._shop.jobs[task.job]
        name = (job.operations or self._products[job.product or ""])[task.step - 1].name
        machine = self._shop.machines[slot.machine].id
        lines = [
            f"Step {task.step}{f' ({name})' * bool(name)} on {machine}",
            f"{self._moment(slot.start)} to {self._moment(slot.end)}",
        ]
        if number in self._rules.pinned_machine:
            lines.append("Has started" if self._rules.has_started(number) else "Pinned")
        stretches = _open_time_before(hours, slot.end, math.inf, slot.start)
        longest = max(stretches, key=lambda span: span[1] - span[0], default=(slot.start, slot.end))
        return Bar(task.job, slot.start, slot.end, "\n".join(lines), longest)

    def _setups(self, machine: int, hours: Hours) -> Iterator[Span]:
        """A plan gives a setup no time of its own, so each is drawn as late as it can be."""
        rules, free = self._rules, self._span[0]
        family = self._shop.machines[machine].initial_family
        changeover = rules.changeovers.get(machine)
        for task in self._lines[machine]:
            if changeover and not rules.has_started(task):
                (family, ready), changeover = changeover, None
                yield from _open_time_before(hours, ready, math.inf, max(free, rules.now))
                free = max(free, ready)
            slot, following = self._slots[task], rules.tasks[task].family
            length = rules.setup(machine, family, following)
            yield from _open_time_before(hours, slot.start, length, free)
            free, family = max(free, slot.end), following

    def _lane(self, machine: int) -> Lane:
        calendars, name = self._rules.calendars, self._shop.machines[machine].id
        hours = calendars.hours(calendars.machines[machine], *self._span)
        bars = [self._bar(task, hours) for task in self._lines[machine]]
        setups = [*self._setups(machine, hours)]
        return Lane(name, self._loads.get(name), bars, setups, _closed(hours, self._span))

    def _due(self, job: int) -> str:
        """A date alone is shown as that date, and not as the midnight after it."""
        due = self._shop.jobs[job].due
        if type(due) is datetime.date:
            return f"{due:%a} {due.day} {due:%b %Y}"
        return self._moment(self._rules.orders[job].due)

    def _order(self, job: int) -> Order:
        name, due = self._shop.jobs[job].id, self._rules.orders[job].due
        if due == math.inf:
            return Order(name, "", None, False)
        about = f"Due {self._due(job)}"
        if name in self._late:
            about += f"; late by {self._length(self._late[name])}"
        return Order(name, about, due, name in self._late)

    def gantt(self) -> Gantt:
        shop, times = self._shop, self._rules.times
        return Gantt(
            [self._lane(machine) for machine in range(len(shop.machines))],
            [*map(self._order, range(len(shop.jobs)))],
            self._span,
            None if shop.now is None else times.now,
            shop.unit,
            times.unit_seconds,
            times.start,
        )

    def facts(self) -> list[Fact]:
        shop, report, late = self._shop, self._report, self._late
        jobs = Fact("Jobs", f"{len(shop.jobs):,}", counted(len(self._rules.tasks), "operation"))
        if report is None:
            return [jobs]
        until = f"on {self._moment(report.makespan)}" if shop.start else ""
        facts = [Fact("Finishes after", self._length(report.makespan), until), jobs]
        if any(job.due is not None for job in shop.jobs):
            worst = f"the worst by {self._length(max(late.values()))}" if late else ""
            facts.append(Fact("Late jobs", f"{len(late):,}", worst, bool(late)))
        if report.bottleneck:
            shares = [("machine", report.bottleneck, self._loads[report.bottleneck])]
            shares += [("pool", name, share) for name, share in report.pool_load.items()]
            kind, name, share = max(shares, key=lambda each: each[2])
            facts.append(Fact("Busiest", name, f"a {kind}, in use {share:.0%} of its open time"))
        return facts

    def _job_row(self, number: int) -> dict[str, Entry]:
        job, order = self._shop.jobs[number], self._rules.orders[number]
        slots = [self._slots[task] for task in order.tasks if task in self._slots]
        late, due = self._late.get(job.id), self._when(order.due)
        return {
            "Job": job.id,
            "Product": job.product,
            "Quantity": job.quantity if job.product or job.quantity != 1 else None,
            "Priority": None if job.due is None else job.priority,
            "Starts": self._when(min((slot.start for slot in slots), default=None)),
            "Ends": self._when(max((slot.end for slot in slots), default=None)),
            "Due": Dated(order.due, self._due(number)) if isinstance(due, Dated) else due,
            "Late by": None if late is None else Worded(late, self._length(late), True),
            "Steps missing": len(order.tasks) - len(slots) or None,
        }

    def jobs(self) -> Table:
        ids = [job.id for job in self._shop.jobs]
        worst_first = sorted(range(len(ids)), key=lambda job: -self._late.get(ids[job], 0))
        return Table("Jobs", [*map(self._job_row, worst_first)], [ids[job] for job in worst_first])

    def loads(self, gantt: Gantt) -> list[Table]:
        if self._report is None:
            return []
        machines: list[dict[str, Entry]] = [
            {
                "Machine": lane.name,
                "Operations": len(lane.bars),
                f"Setups ({gantt.unit})": sum(end - start for start, end in lane.setups) or None,
                "Busy": Share(self._loads[lane.name]),
            }
            for lane in gantt.lanes
        ]
        pools: list[dict[str, Entry]] = [
            {"Pool": pool.id, "Units": pool.units, "Busy": Share(self._report.pool_load[pool.id])}
            for pool in self._shop.pools
        ]
        note = "Busy is work and setups, as a share of the open time until the last job ends."
        return [Table("Machines", machines, note=note), Table("Pools", pools)]


def view(shop: Shop, plan: ShopPlan, report: Report | None) -> View:
    viewer = _Viewer(shop, plan, report)
    gantt = viewer.gantt()
    return View(
        "Schedule", gantt, viewer.facts(), [viewer.jobs(), *viewer.loads(gantt)], COST_NAMES
    )
