"""One thread's search for a tour. The controller sees one patch of it at each step."""

from collections.abc import Sequence

import numpy as np

from rlgdm.arrays import Ints
from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Observation, Offer, Score
from rlgdm.model.graph import ADVISED, Kind, Level, LevelType, Traits
from rlgdm.problems.compiled import seeded

from .data import TourPlan
from .edits import best_edits, edited
from .graphs import tour_graph
from .instance import Instance
from .kernels.search import anneal, search_from
from .kernels.tours import order_of

HOTTEST, COLDEST = 1.0, 0.1  # in units of a small detour; 2 to 0.2 was no better on TSPLIB
HEAT = {Kind.DENOISE: 1.0, Kind.PERTURB: 1.5, Kind.INTENSIFY: 0.5, Kind.FOCUS: 1.0}
SPAN = 50  # the most cities in each of a kick's paths; from 10 to 100 it mattered little
PATCH = 64  # cities
FOCUS_EFFORT = 0.25  # of a burst
LATE = 0.1  # the progress from which the search keeps to the best tour of all threads
EDITED_CITIES = 8  # drawn at each step
WORK_A_CITY, MOST_NATURAL_WORK = 20_000, 10_000_000


class TourState:
    def __init__(
        self,
        instance: Instance,
        first: Ints | None,
        elementary: bool,
        generator: np.random.Generator,
    ) -> None:
        """Without a first order of the cities, it starts from a random one."""
        self._instance, self._elementary, self._generator = instance, elementary, generator
        self._rng, self._cities = seeded(generator), np.arange(len(instance.cities))
        self.natural_work = min(WORK_A_CITY * len(self._cities), MOST_NATURAL_WORK)
        self._best, self._late = Offer(Score(0.0, np.inf), None), False
        if instance.solved:
            first = instance.enumerated()
        self._load(generator.permutation(self._cities) if first is None else first)

    def _load(self, order: Ints) -> None:
        self._search = search_from(order, float(self._instance.length(order)))
        self._harvest()

    def _harvest(self) -> None:
        score = Score(0.0, float(self._search.best.length[0]))
        if score < self._best.score:
            self._best = Offer(score, order_of(self._search.best), proven=self._instance.solved)

    def _patch(self) -> Ints:
        """The cities nearest to a random one."""
        if len(self._cities) <= PATCH:
            return self._cities
        distances = self._instance.atlas.cost[self._generator.integers(len(self._cities))]
        return np.asarray(np.sort(distances.argpartition(PATCH)[:PATCH]))

    def observe(self, burst: Burst) -> Observation:
        order, patch = order_of(self._search.kept), self._patch()
        if self._elementary:
            cities, scale = self._generator.permutation(patch), self._best.score.cost or 1
            edits = best_edits(self._instance.atlas, order, cities[:EDITED_CITIES])
            actions = [Action(Traits(Kind.EDIT, gain=edit.gain / scale), edit) for edit in edits]
            advice = int(np.argmax([edit.gain for edit in edits]))
        else:
            actions, advice = [Action(Traits(Kind.DENOISE, promise=ADVISED), self._cities)], 0
            actions += [Action(Traits(k), self._cities) for k in (Kind.PERTURB, Kind.INTENSIFY)]
            if len(patch) < len(order):
                actions.append(Action(Traits(Kind.FOCUS, effort=FOCUS_EFFORT), patch))
        return Observation(actions, lambda: [self._level(order, patch, actions)], advice)

    def _level(self, order: Ints, patch: Ints, actions: list[Action]) -> Level:
        own, node = np.arange(len(patch)), np.full(len(order), -1)
        node[patch] = own
        successor = node[order[(order.argsort()[patch] + 1) % len(order)]]
        cost = self._instance.atlas.cost[np.ix_(patch, patch)]
        graph = tour_graph(cost, np.where(successor < 0, own, successor))
        touched = np.ones((len(actions), len(patch)), np.float32)
        if self._elementary:
            touched[:] = [(patch == edit.city) | (patch == edit.follower) for _, edit in actions]
        return Level(LevelType.TOUR, graph, np.ones_like(touched[:1]), touched)

    def apply(self, action: Action, burst: Burst) -> None:
        kind, instance = action.traits.kind, self._instance
        if kind == Kind.EDIT:
            self._load(edited(order_of(self._search.kept), action.move))
            return
        if burst.progress < LATE and not self._late:
            self._late = True
            self._load(self._best.plan)
        # Where most legs are forbidden by a huge length, the tour's mean leg is the better unit.
        unit = min(instance.unit, self._best.score.cost / len(self._cities))
        for work, progress in burst.slices(max(int(action.traits.effort * burst.work), 1)):
            heat = HEAT[kind] * unit * COLDEST * (HOTTEST / COLDEST) ** progress
            anneal(instance.atlas, self._search, action.move, SPAN, heat, work, self._rng)
        self._harvest()

    def offer(self) -> Offer:
        return self._best

    def adopt(self, offers: Sequence[Offer]) -> None:
        for offer in offers:
            if offer.score < self._best.score:
                self._best = offer
                if self._late or self._elementary:
                    self._load(offer.plan)

    def repair(self) -> TourPlan:
        order = np.roll(self._best.plan, -self._best.plan.argmin())
        return TourPlan(tour=[self._instance.cities[city] for city in order.tolist()])
