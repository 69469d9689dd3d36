"""The colouring level."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from rlgdm.arrays import Ints
from rlgdm.engine.state import Score
from rlgdm.errors import InputError
from rlgdm.model.graph import NEIGHBOURS, Graph, LevelType
from rlgdm.problems.simple.colouring.graphs import colouring_graph

from .choosing import Choice, Choices
from .given import Data, Id, Table, entry, number
from .level import PATCH

EXCHANGE_SHARE, BLIND_SHARE = 0.03, 0.1  # of moves: two whole colours; one that ignores conflicts
DRAWS = 3  # for a colour with no clash, before a chain makes room
LONGEST_CHAIN, DOUBT = 8, 1.5  # of a regrouping: its items, and the noise on each one's clashes


class Colouring(Choice):
    """Each item takes a colour, and two that conflict take different ones.

    `conflicts` lists pairs, or maps them to weights. Each pair also costs its weight times the
    `closeness` of its two colours, in the pair's order.
    """

    type = LevelType.COLOURING

    def __init__(
        self,
        items: Iterable[Id],
        colours: Iterable[Id],
        conflicts: Iterable[tuple[Id, Id]] | Mapping[tuple[Id, Id], float],
        *,
        closeness: Data = 0.0,
        **data: Any,
    ) -> None:
        super().__init__(items, colours, **data)
        self._rivals: dict[Id, list[Id]] = {item: [] for item in self.items}
        self._pairs: list[tuple[Id, Id, float]] = []
        self._pairs_of: dict[Id, list[tuple[Id, Id, float]]] = {item: [] for item in self.items}
        weighted, closeness = isinstance(conflicts, Mapping), closeness if self._offered else 0.0
        for pair in sorted(conflicts, key=repr) if isinstance(conflicts, set) else conflicts:
            self._join(pair, conflicts[pair] if weighted else 1.0)  # type: ignore[index]

        def row(one: Id) -> Table[float]:
            return Table(lambda other: entry("closeness", closeness, one, other))

        self._closeness = Table(row, closeness)

    def _join(self, pair: Any, weight: float) -> None:
        if not isinstance(pair, tuple | list) or len(pair) != 2 or pair[0] == pair[1]:
            raise InputError(f"a conflict is a pair of different items (found {pair!r:.60})")
        record = (pair[0], pair[1], number(f"the weight of the conflict {pair!r}", weight))
        for one, other in (pair, pair[::-1]):
            if one not in self._rivals:
                raise InputError(f"the conflict {pair!r}: there is no item {one!r}")
            self._rivals[one].append(other)
            self._pairs_of[one].append(record)
        self._pairs.append(record)

    def price(self, decision: Choices) -> float:
        close = self._closeness
        paired = [weight * close[decision[a]][decision[b]] for a, b, weight in self._pairs]
        return super().price(decision) + sum(paired)

    def broken(self, decision: Choices) -> Iterator[str]:
        yield from super().broken(decision)
        for one, other, _ in self._pairs:
            if decision[one] == decision[other]:
                yield f"{one} and {other} conflict, and both take {decision[one]}"

    def _clashes(self, decision: Choices) -> int:
        return sum([decision[one] == decision[other] for one, other, _ in self._pairs])

    def score(self, decision: Choices) -> Score:
        violation, cost = super().score(decision)
        return Score(violation + self._clashes(decision), cost)

    def rescore(self, old: Choices, score: Score, new: Choices) -> Score:
        """From the items that changed, and their conflicts alone."""
        (violation, cost), close, done = score, self._closeness, set()
        for item in [item for item, colour in new.items() if colour != old[item]]:
            prices = self.prices[item]
            cost += prices.get(new[item], 0.0) - prices.get(old[item], 0.0)
            violation += (old[item] in prices) - (new[item] in prices)
            for one, other, weight in self._pairs_of[item]:
                if one not in done and other not in done:
                    a, b, c, d = old[one], old[other], new[one], new[other]
                    cost += weight * (close[c][d] - close[a][b])
                    violation += (c == d) - (a == b)
            done.add(item)
        if self.capacities is not None:
            violation += self.overload(new) - (score.violation and self.overload(old))
        # Overloads are fractions, whose sum may miss 0 by a rounding.
        return self.score(new) if violation and violation < 1e-6 else Score(violation, cost)

    def ease(self, item: Id) -> tuple[float, ...]:
        return (len(self.prices[item]) / (1 + len(self._rivals[item])),)

    def trouble(self, item: Id, option: Id, placed: Choices, loads: Mapping[Id, float]) -> float:
        clashes = sum([each in placed and placed[each] == option for each in self._rivals[item]])
        return clashes + super().trouble(item, option, placed, loads)

    def _around(self, item: Id, decision: Choices) -> list[Id]:
        return [decision[rival] for rival in self._rivals[item]]

    def move(self, decision: Choices, random: Random) -> Choices:
        item, draw = random.choice(self.items), random.random()
        if draw < BLIND_SHARE:
            return super().regroup(decision, item, random)
        own, around = decision[item], self._around(item, decision)
        for _ in range(DRAWS):
            if (colour := self.other_option(item, decision, random)) not in around:
                break
        swapped = {own: colour, colour: own}
        if draw > 1 - EXCHANGE_SHARE:
            return {each: swapped.get(old, old) for each, old in decision.items()}
        # A Kempe chain: whatever would clash changes sides too.
        moved, chain = decision | {item: colour}, [item]
        for link in chain if colour != own else ():
            for rival in self._rivals[link]:
                if moved[rival] == moved[link] == decision[rival]:
                    moved[rival] = decision[link]
                    chain.append(rival)
        return moved

    def mend(self, decision: Choices, random: Random) -> Choices:
        clashing = [pair for pair in self._pairs if decision[pair[0]] == decision[pair[1]]]
        if not clashing:
            return super().mend(decision, random)
        return self.regroup(decision, random.choice(random.choice(clashing)[:2]), random)

    def regroup(self, decision: Choices, item: Id, random: Random) -> Choices:
        """The item takes another colour that clashes little, then one that it hit, and so on."""
        moved = dict(decision)
        for _ in range(random.randint(1, LONGEST_CHAIN)):
            around = Counter(self._around(item, moved))
            around[moved[item]] = len(decision)
            odds = {each: around[each] + DOUBT * random.random() for each in self.estimates[item]}
            moved[item] = colour = min(odds, key=odds.__getitem__)
            if not (hit := [r for r in self._rivals[item] if moved[r] == colour == decision[r]]):
                break
            item = random.choice(hit)
        return moved

    def nodes(self, decision: Choices) -> Sequence[Id]:
        return self.items[:PATCH]

    @cached_property
    def _neighbours(self) -> tuple[Ints, Any]:
        """As the encoder was trained: half are rivals, and the rest are their rivals."""
        node = {item: index for index, item in enumerate(self.items[:PATCH])}
        rivals = [[node[each] for each in self._rivals[item] if each in node] for item in node]
        rows = []
        for own, first in enumerate(rivals):
            second = [far for near in first[:NEIGHBOURS] for far in rivals[near] if far != own]
            near = dict.fromkeys([*first[: NEIGHBOURS // 2], *second, *first])
            rows.append([*near, *[own] * NEIGHBOURS][:NEIGHBOURS])
        joined = [[each in first for each in row] for row, first in zip(rows, rivals, strict=True)]
        return np.array(rows, np.int64), np.array(joined)

    def graph(self, decision: Choices) -> Graph:
        shown, (neighbours, joined) = self.items[:PATCH], self._neighbours
        index = {colour: place for place, colour in enumerate(self.options)}
        colours = np.array([index[decision[item]] for item in shown], np.int64)
        free = [len(self.prices[item].keys() - self._around(item, decision)) for item in shown]
        clashes = joined & (colours[neighbours] == colours[:, None])
        return colouring_graph(neighbours, colours, clashes, np.array(free) / len(index))
