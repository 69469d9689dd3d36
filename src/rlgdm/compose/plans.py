"""A composed problem's plan: its record, its reading, and its checker."""

from collections import Counter
from collections.abc import Mapping
from random import Random
from typing import Any

from pydantic import Field, field_serializer

from rlgdm.engine.result import Verdict
from rlgdm.errors import InputError, require_known
from rlgdm.files.wording import counted
from rlgdm.records import Record

from .drafts import OTHER, WHOLE, Drafter, Layer, Part, part_of, read_only
from .given import Id, breaches_of, call, costs_of, plain, resolved


class Plan(Record):
    """Each level's decision by its name. Under `Each`, that is a dict of decisions by key."""

    levels: dict[str, Any] = Field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        return self.levels[name]

    @field_serializer("levels")
    def _plain(self, levels: dict[str, Any]) -> Any:
        return plain(levels)

    def describe(self) -> list[str]:
        """A summary, then a line for each entry of each level."""
        lines = [f"{counted(len(self.levels), 'level')}: {', '.join(self.levels)}"]
        for name, decision in plain(self.levels).items():
            if isinstance(decision, dict):
                lines += [f"{name}, {key}: {_worded(each)}" for key, each in decision.items()]
            else:
                lines.append(f"{name}: {_worded(decision)}")
        return lines


def _worded(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} → {_worded(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ("; " if any(isinstance(v, list) for v in value) else ", ").join(map(_worded, value))
    return str(value)


def _decisions(drafter: Drafter, depth: int, given: Any, keys: list[Id]) -> dict[Id, Any]:
    if not drafter.is_split(depth):
        return {WHOLE: given}
    if not isinstance(given, Mapping):
        raise InputError(f"expected a dict with a decision for each group (found {given!r:.60})")
    return dict(zip(resolved("group", given, keys), given.values(), strict=True))


def layers_of(drafter: Drafter, plan: Plan, random: Random | None = None) -> list[Layer]:
    """With `random`, what the plan leaves out is begun afresh. Without, the layers end there."""
    require_known("level", plan.levels, drafter.names)
    layers: list[Layer] = []

    def read(depth: int, key: Id, members: tuple[Id, ...], given: dict[Id, Any]) -> Part:
        if random and key not in given:
            return drafter.begun(depth, key, members, layers, None, random)
        level = drafter.subproblem(depth, key, members, layers)
        return part_of(level, members, level.read(given[key]))

    for depth, name in enumerate(drafter.names):
        groups, given = dict(drafter.groups(depth, layers)), {}
        if name in plan.levels:
            given = call(name, _decisions, drafter, depth, plan[name], list(groups))
        if not random and len(given) < len(groups):
            break
        layers.append(
            {k: call(drafter.place(depth, k), read, depth, k, m, given) for k, m in groups.items()}
        )
    return layers


def plan_of(drafter: Drafter, layers: list[Layer] | tuple[Layer, ...]) -> Plan:
    """With copies, since a level may keep a decision for later."""
    return Plan(levels=drafter.plan(layers, lambda d: dict(d) if type(d) is dict else d))


def check(drafter: Drafter, plan: Plan) -> Verdict:
    """Works everything out afresh, with none of the search's running totals."""
    layers, violations = layers_of(drafter, plan), []
    costs: Any = Counter()
    for depth, (name, layer) in enumerate(zip(drafter.names, layers, strict=False)):
        for key, (level, _, decision, *_) in layer.items():
            shown = read_only(decision)
            costs[name] += float(level.price(decision))
            costs.update(costs_of(level.cost, shown, name))
            found = breaches_of(level.broken, decision) + breaches_of(level.rules, shown)
            violations += [f"{drafter.place(depth, key)}: {message}" for message, _ in found]
    if len(layers) < len(drafter.names):
        violations.append(f"{drafter.names[len(layers)]}: a decision is missing")
    else:
        whole = drafter.plan(layers)
        costs.update(costs_of(drafter.cost, whole, OTHER))
        violations += [message for message, _ in breaches_of(drafter.rules, whole)]
    return Verdict(dict(costs), violations)
