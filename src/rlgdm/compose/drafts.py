"""A whole plan under search. A change remakes and re-costs only the subproblems that it reaches."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from random import Random
from types import MappingProxyType
from typing import Any, NamedTuple

from rlgdm.engine.state import Score
from rlgdm.errors import InputError

from .given import Cost, Id, Rules, breaches_of, call, costs_of
from .level import AnyLevel, Declared, Each, Level

WHOLE = None  # the key of a level's only subproblem
KEPT_SUBPROBLEMS = 1024
OTHER = "other"  # the kind of a whole plan's cost, if it names none


class Part(NamedTuple):
    """A subproblem and its decision."""

    level: AnyLevel
    members: tuple[Id, ...]  # the group that it was made for
    decision: Any
    own: Score  # by the level's data alone
    score: Score  # with the user's terms for it


Layer = dict[Id, Part]


class Draft(NamedTuple):
    layers: tuple[Layer, ...]
    score: Score


def read_only(decision: Any) -> Any:
    return MappingProxyType(decision) if type(decision) is dict else decision


def _with_terms(score: Score, cost: Cost | None, rules: Rules | None, subject: Any) -> Score:
    violation = sum([amount for _, amount in breaches_of(rules, subject)])
    paid = sum(costs_of(cost, subject, OTHER).values())
    return Score(score.violation + violation, score.cost + paid)


def part_of(
    level: AnyLevel, members: tuple[Id, ...], decision: Any, old: Part | None = None
) -> Part:
    """`old` has another decision of the same subproblem."""
    own = score = level.rescore(old.decision, old.own, decision) if old else level.score(decision)
    if level.cost or level.rules:
        score = _with_terms(own, level.cost, level.rules, read_only(decision))
    return Part(level, members, decision, own, score)


def _made(make: Callable[..., object], *arguments: Any) -> AnyLevel:
    if not isinstance(level := make(*arguments), Level):
        raise InputError(f"its function must return a level (found {level!r:.60})")
    return level


class Drafter:
    def __init__(
        self, levels: Mapping[str, Declared], cost: Cost | None, rules: Rules | None
    ) -> None:
        self.names, self.declared = list(levels), list(levels.values())
        self.cost, self.rules = cost, rules
        # For each level, the depth of the one whose groups are its subproblems, or else -1.
        self._sources = [
            self.names.index(each.above) if isinstance(each, Each) else -1 for each in self.declared
        ]
        self.followers = [
            [lower for lower, source in enumerate(self._sources) if source == depth]
            for depth in range(len(levels))
        ]
        self._made = lru_cache(KEPT_SUBPROBLEMS)(self._make)

    def _make(self, depth: int, key: Id, members: tuple[Id, ...]) -> AnyLevel:
        each = self.declared[depth]
        assert isinstance(each, Each)
        return _made(each.make, key, members)

    def is_split(self, depth: int) -> bool:
        return self._sources[depth] >= 0

    def place(self, depth: int, key: Id) -> str:
        return f"{self.names[depth]} of {key}" if self.is_split(depth) else self.names[depth]

    def plan(
        self, layers: list[Layer] | tuple[Layer, ...], form: Any = read_only
    ) -> dict[str, Any]:
        """The decisions by level name, each put in the given `form`."""
        return {
            self.names[depth]: {key: form(part.decision) for key, part in layer.items()}
            if self.is_split(depth)
            else form(layer[WHOLE].decision)
            for depth, layer in enumerate(layers)
        }

    def groups(self, depth: int, above: list[Layer]) -> Iterator[tuple[Id, tuple[Id, ...]]]:
        """The key and members of each subproblem. Groups of groups are keyed by a pair."""
        if (source := self._sources[depth]) < 0:
            yield WHOLE, ()
            return
        nested = self.is_split(source)
        for outer, part in above[source].items():
            for key, members in call(self.names[source], part.level.groups, part.decision).items():
                yield (outer, key) if nested else key, tuple(members)

    def subproblem(
        self, depth: int, key: Id, members: tuple[Id, ...], above: list[Layer]
    ) -> AnyLevel:
        declared = self.declared[depth]
        if isinstance(declared, Each):
            return self._made(depth, key, members)
        return declared if isinstance(declared, Level) else _made(declared, self.plan(above))

    def begun(
        self,
        depth: int,
        key: Id,
        members: tuple[Id, ...],
        above: list[Layer],
        old: Part | None,
        random: Random,
    ) -> Part:
        level = self.subproblem(depth, key, members, above)
        if old:
            level.inherit(old.level)
        previous = old.decision if old and type(old.level) is type(level) else None
        return part_of(level, members, level.start(random, previous))

    def changed(self, draft: Draft, depth: int, key: Id, part: Part, random: Random) -> Draft:
        """With a new decision for one subproblem, which the levels below then follow."""
        layers = [*draft.layers[:depth], draft.layers[depth] | {key: part}]
        groups: dict[int, list[tuple[Id, tuple[Id, ...]]]] = {}  # by source
        for lower in range(depth + 1, len(draft.layers)):
            old, source = draft.layers[lower], self._sources[lower]
            fixed = isinstance(self.declared[lower], Level)
            if fixed or (source >= 0 and layers[source] is draft.layers[source]):
                layers.append(old)
                continue
            layer = {}
            if source not in groups:
                groups[source] = list(self.groups(lower, layers))
            for group, members in groups[source]:
                kept = old.get(group)
                if source < 0 or not kept or kept.members != members:
                    where = self.place(lower, group)
                    kept = call(where, self.begun, lower, group, members, layers, kept, random)
                layer[group] = kept
            layers.append(layer)
        return self.draft(layers)

    def draft(self, layers: list[Layer]) -> Draft:
        violation = cost = 0.0
        for layer in layers:
            for part in layer.values():
                violation += part.score[0]
                cost += part.score[1]
        score = Score(violation, cost)
        if self.cost or self.rules:
            score = _with_terms(score, self.cost, self.rules, self.plan(layers))
        return Draft(tuple(layers), score)
