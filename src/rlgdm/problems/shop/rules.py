"""A shop's records spelt out: every operation of every job, by number, with times as numbers."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from rlgdm.errors import InputError

from .calendars import Calendars
from .data import (
    MOST_OPERATIONS,
    Job,
    Operation,
    Pin,
    Placement,
    Predecessor,
    Product,
    Resource,
    Shop,
)
from .times import Times

MOST_CHOICES = 2_000_000  # of a machine, over all operations
MOST_SETUP_CELLS = 20_000_000  # named families squared, for each machine that has its own

Pairs = dict[tuple[str | None, str | None], float]  # None stands for any other


class Task(NamedTuple):
    """One job's operation."""

    job: int
    step: int
    durations: dict[int, float]  # by machine
    needs: dict[int, int]  # by pool
    family: str
    wait: float
    pausable: bool
    predecessors: list[int]


class Order(NamedTuple):
    tasks: range
    release: float
    due: float
    priority: float


class Slot(NamedTuple):
    machine: int
    start: float
    end: float


def _between(pairs: Pairs, first: str, second: str) -> float | None:
    if (first, second) in pairs or first == second:
        return pairs.get((first, second))
    halves = [pairs[key] for key in ((first, None), (None, second)) if key in pairs]
    return max(halves, default=pairs.get((None, None)))


def _numbered(records: Iterable[Resource | Product | Job]) -> dict[str, int]:
    return {record.id: number for number, record in enumerate(records)}


def _look_up(numbers: Mapping[str, int], kind: str, name: str, place: str) -> int:
    if name not in numbers:
        raise InputError(f"{place}: there is no {kind} {name}")
    return numbers[name]


def _enter(pairs: Pairs, key: tuple[str | None, str | None], time: float, place: str) -> None:
    if pairs.setdefault(key, time) != time:
        raise InputError(f"{place}: an earlier row gives the same pair the time {pairs[key]:g}")


class Rules:
    def __init__(self, shop: Shop) -> None:
        self.shop, self.times = shop, Times(shop)
        self.now, self.calendars = self.times.now, Calendars(shop, self.times)
        self._machines, self._pools = _numbered(shop.machines), _numbered(shop.pools)
        self._products, self._jobs = _numbered(shop.products), _numbered(shop.jobs)
        routings = [self._routing(job) for job in shop.jobs]
        self.orders = list(self._orders(routings))
        self.tasks: list[Task] = []
        for job, routing in enumerate(routings):
            self._spell_out(job, routing)
        self.sequence = self._sorted()  # predecessors first
        self.setups: dict[int | None, Pairs] = defaultdict(dict)  # by machine; None for all
        self.transports: Pairs = {}
        self._read_setups()
        self._read_transport()
        self.changeovers = {  # by machine: the family, and when it is ready
            number: (
                each.changeover.family,
                self.times.number(each.changeover.end, f"machines {each.id}"),
            )
            for number, each in enumerate(shop.machines)
            if each.changeover
        }
        self.pinned_machine: dict[int, int] = {}
        self.pinned: dict[int, Slot] = {}
        for pin in shop.pins:
            self._read_pin(pin)
        self._require_a_sane_length()
        self.objective = shop.weights

    def name(self, task: int) -> str:
        return f"{self.shop.jobs[self.tasks[task].job].id} step {self.tasks[task].step}"

    def setup(self, machine: int, previous: str | None, family: str) -> float:
        if previous is None or not self.setups:
            return 0.0
        times = (_between(self.setups.get(key, {}), previous, family) for key in (machine, None))
        return next((time for time in times if time is not None), 0.0)

    def transport(self, origin: int, destination: int) -> float:
        machines = self.shop.machines
        return _between(self.transports, machines[origin].id, machines[destination].id) or 0.0

    def has_started(self, task: int) -> bool:
        return task in self.pinned and self.pinned[task].start < self.now

    def locate(self, record: Pin | Placement, place: str) -> tuple[int, int]:
        """The task and the machine that a pin or a placement names."""
        [task] = self._tasks_of(record.job, record.step, place)
        return task, _look_up(self._machines, "machine", record.machine, place)

    def earliest_end(self, task: Task, machine: int, ready: float, pausable: bool) -> float:
        diaries, duration = self.calendars.of(machine, task.needs), task.durations[machine]
        if not diaries:
            return ready + duration
        return self.calendars.earliest_end(diaries, ready, duration, pausable)

    def _routing(self, job: Job) -> list[Operation]:
        if job.product is None:
            return job.operations or []
        product = _look_up(self._products, "product", job.product, f"jobs {job.id}")
        return self.shop.products[product].operations

    def _orders(self, routings: list[list[Operation]]) -> Iterator[Order]:
        if sum(map(len, routings)) > MOST_OPERATIONS:
            raise InputError(f"more operations than the limit of {MOST_OPERATIONS:,}")
        if sum(len(each.machines) for routing in routings for each in routing) > MOST_CHOICES:
            raise InputError(f"more choices of machine than the limit of {MOST_CHOICES:,}")
        first, number = 0, self.times.number
        for job, routing in zip(self.shop.jobs, routings, strict=True):
            release = number(job.release or 0, f"jobs {job.id}, release")
            place = f"jobs {job.id}, due"
            due = math.inf if job.due is None else number(job.due, place, closing=True)
            yield Order(range(first, first + len(routing)), release, due, job.priority)
            first += len(routing)

    def _tasks_of(self, job: str, step: int | None, place: str) -> range:
        tasks = self.orders[_look_up(self._jobs, "job", job, place)].tasks
        if step is not None and step > len(tasks):
            raise InputError(f"{place}: {job} has no step {step}")
        return tasks if step is None else tasks[step - 1 : step]

    def _named(self, predecessors: Iterable[Predecessor], place: str) -> Iterator[int]:
        """A whole job stands for those of its steps that none of its others follows."""
        for each in predecessors:
            tasks = self._tasks_of(each.job, each.step, place)
            if each.step is None:
                routing = self._routing(self.shop.jobs[self._jobs[each.job]])
                followed = {
                    earlier
                    for step, operation in enumerate(routing)
                    for earlier in ([step] if operation.follows is None else operation.follows)
                }
                yield from (task for step, task in enumerate(tasks, 1) if step not in followed)
            else:
                yield from tasks

    def _spell_out(self, number: int, routing: list[Operation]) -> None:
        job = self.shop.jobs[number]
        product = None if job.product is None else self.shop.products[self._products[job.product]]
        family = job.family or (product and (product.family or product.id)) or job.id
        owner = f"products {product.id}" if product else f"jobs {job.id}"
        snapped = self.times.snapped if self.calendars.used else float
        before_all = list(self._named(job.after or [], f"jobs {job.id}"))
        for step, operation in enumerate(routing, 1):
            place, fixed = f"{owner}, step {step}", operation.fixed_time or 0.0
            if operation.follows is None:
                predecessors = [len(self.tasks) - 1] if step > 1 else []
            else:
                predecessors = [self._tasks_of(job.id, k, place)[0] for k in operation.follows]
            predecessors = [
                *(predecessors or before_all),
                *self._named(operation.after or [], place),
            ]
            durations = {
                _look_up(self._machines, "machine", name, place): snapped(
                    fixed + job.quantity * time
                )
                for name, time in operation.machines.items()
            }
            needs = {
                _look_up(self._pools, "pool", name, place): units
                for name, units in (operation.needs or {}).items()
            }
            self.tasks.append(
                Task(
                    number,
                    step,
                    durations,
                    {pool: units for pool, units in needs.items() if units},
                    operation.family or family,
                    operation.wait or 0.0,
                    bool(operation.pausable),
                    list(dict.fromkeys(predecessors)),
                )
            )

    def _sorted(self) -> list[int]:
        graph = {number: task.predecessors for number, task in enumerate(self.tasks)}
        if all(each < number for number, earlier in graph.items() for each in earlier):
            return list(graph)
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            names = [self.name(task) for task in error.args[1]]
            cycle = " → ".join(names if len(names) < 20 else [*names[:9], "…", *names[-9:]])
            raise InputError(f"these predecessors form a cycle: {cycle}") from None

    def _read_setups(self) -> None:
        known = {task.family for task in self.tasks}
        spellings = {name.strip().casefold(): name for name in known}
        named = {each.initial_family: f"machines {each.id}" for each in self.shop.machines}
        named |= {
            m.changeover.family: f"machines {m.id}" for m in self.shop.machines if m.changeover
        }
        for row, setup in enumerate(self.shop.setups, 1):
            place, key = f"setups #{row}", (setup.previous, setup.next)
            named |= dict.fromkeys(key, place)
            machines = [_look_up(self._machines, "machine", m, place) for m in setup.machines or []]
            for machine in [*machines] if machines else (None,):
                _enter(self.setups[machine], key, setup.time, place)
        members = {product.id for product in self.shop.products if product.family}
        members |= {job.id for job in self.shop.jobs if job.family or job.product}
        members -= {each.family or "" for each in self.shop.products}
        for name, place in named.items():
            if name in members and name not in known:
                raise InputError(
                    f"{place}: {name} is a job or product of another family; name that"
                )
            # A family that no job has is in order, but not a near miss of one.
            if name and name not in known and (meant := spellings.get(name.strip().casefold())):
                raise InputError(f"{place}: the family {name!r} is spelt {meant!r} in the jobs")
        if len(self.setups) * len(known & named.keys()) ** 2 > MOST_SETUP_CELLS:
            raise InputError(f"setups: machines × families² is above {MOST_SETUP_CELLS:,}")

    def _read_transport(self) -> None:
        for row, each in enumerate(self.shop.transport, 1):
            place, key = f"transport #{row}", (each.origin, each.destination)
            for name in filter(None, key):
                _look_up(self._machines, "machine", name, place)
            _enter(self.transports, key, each.time, place)

    def _read_pin(self, pin: Pin) -> None:
        place = f"pins, {pin.job} step {pin.step}"
        number, machine = self.locate(pin, place)
        task = self.tasks[number]
        if number in self.pinned_machine:
            raise InputError(f"{place}: pinned twice")
        if machine not in task.durations:
            raise InputError(f"{place}: it cannot run on {pin.machine}")
        self.pinned_machine[number] = machine
        if pin.start is None:
            if pin.end is not None:
                raise InputError(f"{place}: an end needs a start")
            return
        start = self.times.number(pin.start, place)
        end = start + task.durations[machine]
        if pin.end is not None:
            end = self.times.number(pin.end, place)
        elif task.pausable:
            end = self.earliest_end(task, machine, start, pausable=True)
        if not start <= end < math.inf:
            fault = "it ends before it starts" if end < start else "the calendars never let it end"
            raise InputError(f"{place}: {fault}")
        self.pinned[number] = Slot(machine, start, end)

    def _require_a_sane_length(self) -> None:
        setup = max((max(pairs.values()) for pairs in self.setups.values()), default=0.0)
        between = setup + max(self.transports.values(), default=0.0)
        first = max(
            self.now,
            *(order.release for order in self.orders),
            *(end for _, end in self.changeovers.values()),
        )
        work = [max(task.durations.values()) + task.wait + between for task in self.tasks]
        last = max([first, *(slot.end for slot in self.pinned.values())]) + sum(work)
        if last > self.times.latest:
            raise InputError(
                f"one after another, the operations would end after the limit of "
                f"{self.times.latest:,.0f} {self.shop.unit}; the longest is "
                f"{self.name(work.index(max(work)))}"
            )
