"""The assignment and location levels."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from random import Random
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from rlgdm.arrays import Floats
from rlgdm.model.graph import Graph, LevelType
from rlgdm.problems.network.graphs import LocationGraphs
from rlgdm.problems.network.kernels.transport import Market
from rlgdm.problems.simple.assignment.graphs import assignment_graph

from .choosing import Choice, Choices
from .given import Data, Id, amounts
from .level import PATCH

MOST_EXACT = 30  # items, for an exact solve whenever a level above changes them
EXACT_SHARE = 0.8  # otherwise the old choices stay, as they may suit costs that it cannot see
JUMP_SHARE = 0.05  # of a location's moves


def _matrix(level: Choice, items: Sequence[Id]) -> Floats:
    """Estimates by item and option. One that is not allowed is far dearer than the rest."""
    rows = [level.estimates[item] for item in items]
    known = np.array([[row.get(option, np.nan) for option in level.options] for row in rows], float)
    known -= min(np.nanmin(known), 0)
    return np.where(np.isnan(known), 3 * np.nanmax(known) or 1, known)


class Assignment(Choice):
    """Each item takes an option. An option holds one item, unless `capacity` says otherwise."""

    type = LevelType.ASSIGNMENT

    def __init__(
        self, items: Iterable[Id], options: Iterable[Id], *, capacity: Data | None = 1, **data: Any
    ) -> None:
        super().__init__(items, options, capacity=capacity, **data)
        single = "size" not in data and isinstance(capacity, int | float) and capacity == 1
        self._one_each = single and 0 < len(self.items) <= len(self.options)
        self._priced = "price" in data or "hint" in data

    @cached_property
    def _exact(self) -> Choices:
        rows = [self.estimates[item] for item in self.items]
        barred = 2 * sum([max(map(abs, row.values())) for row in rows]) + 1e-300
        table = [[row.get(option, 2 * barred) for option in self.options] for row in rows]
        columns = linear_sum_assignment(table)[1].tolist()
        return {item: self.options[at] for item, at in zip(self.items, columns, strict=True)}

    def start(self, random: Random, previous: Choices | None) -> Choices:
        exact = self._one_each and (previous is None or len(self.items) <= MOST_EXACT)
        if exact and self._priced and (previous is None or random.random() < EXACT_SHARE):
            return self._exact
        greedy = super().start(random, previous)
        return self._exact if exact and len(set(greedy.values())) < len(greedy) else greedy

    def nodes(self, decision: Choices) -> Sequence[Id]:
        return (*self.items[:PATCH], *self.options)

    @cached_property
    def _shown(self) -> Floats:
        return _matrix(self, self.items[:PATCH])

    def graph(self, decision: Choices) -> Graph:
        taken = np.zeros_like(self._shown)
        for row, item in zip(taken, self.items, strict=False):
            row[self.options.index(decision[item])] = 1
        return assignment_graph(self._shown, taken)


class Location(Choice):
    """Each customer takes a site. A site that has a customer is open, and costs its `opening`."""

    type = LevelType.LOCATION

    def __init__(
        self, customers: Iterable[Id], sites: Iterable[Id], *, opening: Data = 0.0, **data: Any
    ) -> None:
        super().__init__(customers, sites, **data)
        self.openings = amounts("opening", opening if self._offered else 0.0)

    def price(self, decision: Choices) -> float:
        opened = dict.fromkeys(decision.values())
        return super().price(decision) + sum([self.openings[site] for site in opened])

    def other_option(self, item: Id, decision: Choices, random: Random) -> Id:
        """Mostly an open site, since one customer seldom pays for another."""
        opened = set(decision.values())
        for _ in range(3):
            if (site := super().other_option(item, decision, random)) in opened:
                break
        return site

    def move(self, decision: Choices, random: Random) -> Choices:
        change = self.jump if random.random() < JUMP_SHARE else super().move
        return change(decision, random)

    def jump(self, decision: Choices, random: Random) -> Choices:
        """Open a site, close one, or both. Customers go to the best open one that has room."""
        used = dict.fromkeys(decision.values())
        shut, draw = [site for site in self.options if site not in used], random.random()
        opening = [shut.pop(random.randrange(len(shut)))] if shut and draw < 0.7 else []
        closing = [random.choice(list(used))] if draw > 0.25 or not opening else []

        def stays(customer: Id, site: Id) -> bool:
            row = self.estimates[customer]
            drawn = any(row.get(new, np.inf) < row.get(site, np.inf) for new in opening)
            return site not in closing and not drawn

        staying = {customer: site for customer, site in decision.items() if stays(customer, site)}
        return self.completed(staying, random, {*shut, *closing})

    def nodes(self, decision: Choices) -> Sequence[Id]:
        return (*self.options, *self.items[:PATCH])

    @cached_property
    def _graphs(self) -> LocationGraphs:
        """The customers shown get their share of each site's capacity and cost."""
        sizes = np.array([self.sizes[item] for item in self.items])
        sizes = sizes if sizes[:PATCH].any() else np.ones_like(sizes)
        total, limits = sizes.sum(), self.capacities
        holds = np.array([total if limits is None else limits[site] for site in self.options])
        rents = np.array([self.openings[site] for site in self.options])
        share = sizes[:PATCH].sum() / total
        cost = _matrix(self, self.items[:PATCH]).T
        return LocationGraphs(
            Market(cost, sizes[:PATCH], share * holds.clip(0, total), share * rents)
        )

    def graph(self, decision: Choices) -> Graph:
        opened = set(decision.values())
        return self._graphs.graph(np.array([site in opened for site in self.options]))
