"""Random shops: plain ones like the benchmarks, and factories with every rule."""

import datetime
from enum import StrEnum
from typing import Any

import numpy as np

from rlgdm.errors import InputError

from .data import MOST_OPERATIONS, Shop

MONDAY = datetime.date(2027, 3, 1)
OPERATIONS_A_MACHINE = 45  # in a factory
MEAN_STEPS = 6


class Layout(StrEnum):
    RANDOM = "random"  # each job visits the machines in any order
    FLOW = "flow"  # all in the same order
    STAGES = "stages"  # the first half of the machines, then the second
    UNEVEN = "uneven"  # any order, with durations over three orders of magnitude


def plain(
    jobs: int,
    machines: int,
    generator: np.random.Generator,
    layout: Layout = Layout.RANDOM,
    choices: int = 1,
    setups: bool = False,
) -> Shop:
    """Every job has one step for each machine, and up to `choices` machines for each step."""
    names, half = [f"M{number + 1}" for number in range(machines)], machines // 2
    spread = generator.choice([0, 0.1, 0.6])  # of a step's durations over its machines

    def operation(usual: int) -> dict[str, Any]:
        uneven = layout == Layout.UNEVEN
        time = 1000 ** generator.random() if uneven else generator.integers(1, 100)
        others = generator.integers(machines, size=generator.integers(choices))
        factors = np.exp(generator.uniform(-spread, spread, choices))
        times = zip([usual, *others], np.ceil(time * factors), strict=False)
        return {"machines": {names[machine]: each for machine, each in times}}

    def route() -> list[int]:
        if layout == Layout.STAGES:
            return [*generator.permutation(half), *half + generator.permutation(machines - half)]
        return list(range(machines) if layout == Layout.FLOW else generator.permutation(machines))

    rows = [
        {"id": f"J{job + 1}", "operations": [operation(machine) for machine in route()]}
        for job in range(jobs)
    ]
    changes = [
        {"previous": one["id"], "next": other["id"], "time": generator.integers(40)}
        for one in rows * setups
        for other in rows
    ]
    return Shop.from_dict({"machines": names, "jobs": rows, "setups": changes})


def _calendars(generator: np.random.Generator) -> list[dict[str, Any]]:
    holiday = MONDAY + datetime.timedelta(int(generator.integers(1, 4)))
    two = {"days": "weekdays", "start": "06:00", "end": "22:00"}
    three = {"days": "weekdays", "start": "06:00", "end": "06:00"}
    return [
        {"id": "two shifts", "shifts": [two], "closed": [holiday]},
        {"id": "three shifts", "shifts": [three], "closed": [holiday]},
    ]


def _routing(cells: list[list[str]], generator: np.random.Generator) -> list[dict[str, Any]]:
    """Mostly through the cells in order, with a step now and then out of turn."""
    steps = int(generator.integers(MEAN_STEPS - 2, MEAN_STEPS + 3))
    visited = np.resize(generator.permutation(len(cells)), steps)
    operations = []
    for cell in visited[np.argsort(visited + generator.normal(0, len(cells) / 5, steps))]:
        time, able = generator.uniform(1, 7), generator.permutation(cells[cell]).tolist()
        able = able[: int(generator.integers(min(2, len(able)), len(able) + 1))]
        needs = [f"crew {cell % 2 + 1}"] * (generator.random() < 0.6)
        operations.append(
            {
                "machines": {name: round(time * generator.uniform(1, 1.5), 1) for name in able},
                "needs": [*needs, *["fixtures"] * (generator.random() < 0.12)] or None,
                "wait": 60 if generator.random() < 0.15 else None,
                "pausable": generator.random() < 0.4 or None,
            }
        )
    return operations


def factory(jobs: int, generator: np.random.Generator) -> Shop:
    """Orders for shared products, over about two weeks, with more due than can be on time."""
    count = min(max(round(jobs * MEAN_STEPS / OPERATIONS_A_MACHINE), 4), 120)
    names = [f"M{number + 1}" for number in range(count)]
    cells = [each.tolist() for each in np.array_split(names, max(count // 3, 2))]
    families = [f"F{number + 1}" for number in range(int(generator.integers(4, 9)))]
    machines: list[dict[str, Any]] = [
        {
            "id": name,
            "calendar": "three shifts" if generator.random() < 0.3 else "two shifts",
            "initial_family": str(generator.choice(families)),
        }
        for name in names
    ]
    for machine in generator.choice(count, -(-count // 5), replace=False):
        start = 60 * (24 * int(generator.integers(5)) + 8)
        machines[machine]["closed"] = [{"start": start, "end": start + 240}]
    products = [
        {
            "id": f"P{number + 1}",
            "family": families[number % len(families)],
            "operations": _routing(cells, generator),
        }
        for number in range(max(jobs // 4, 3))
    ]
    # A machine's work, with setups, over the share of the week that it is open.
    span = jobs * MEAN_STEPS / count * 110 / 0.5 * generator.uniform(0.7, 0.9)

    def moment(minutes: float) -> datetime.datetime:
        midnight = datetime.datetime.combine(MONDAY, datetime.time())
        return midnight + datetime.timedelta(hours=round(minutes / 60))

    orders: list[dict[str, Any]] = []
    for number in range(jobs):
        release = max(generator.uniform(-0.3, 0.5), 0) * span
        order = {
            "id": f"J{number + 1}",
            "product": f"P{generator.integers(len(products)) + 1}",
            "quantity": 5 * int(generator.integers(1, 7)),
            "release": moment(release) if release else None,
            "due": moment(release + generator.uniform(0.2, 0.8) * span),
            "priority": int(generator.choice([1, 1, 2, 4])),
        }
        if number % 10 == 9:  # an assembly of the two before it
            order["after"] = [part["id"] for part in orders[-2:]]
            order["due"] = moment(span * generator.uniform(0.7, 1.1))
        orders.append(order)
    crew = {"units": max(round(count / 5), 1), "calendar": "two shifts"}
    setups = [
        {"previous": one, "next": other, "time": 5 * int(generator.integers(2, 13))}
        for one in families
        for other in families
        if one != other
    ]
    return Shop.from_dict(
        {
            "start": MONDAY,
            "calendars": _calendars(generator),
            "machines": machines,
            "pools": [
                {"id": "crew 1", **crew},
                {"id": "crew 2", **crew},
                {"id": "fixtures", "units": max(round(count / 8), 1)},
            ],
            "products": products,
            "jobs": orders,
            "setups": setups,
        }
    )


def plain_example(size: int, seed: int) -> Shop:
    """A flow shop, since its search uses every kernel that a plain shop's may."""
    return plain(size, 5, np.random.default_rng(seed), Layout.FLOW)


def example(size: int, seed: int) -> Shop:
    if size * (MEAN_STEPS + 2) > MOST_OPERATIONS:
        raise InputError(f"the size must be at most {MOST_OPERATIONS // (MEAN_STEPS + 2):,}")
    return factory(size, np.random.default_rng(seed))
