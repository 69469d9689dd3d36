"""Algorithm 3 as printed: from a random plan, one elementary edit a step, and repair at the end."""

from collections.abc import Sequence

import numpy as np

from rlgdm.engine.clock import Burst
from rlgdm.engine.state import Action, Observation, Offer, Seat
from rlgdm.model.graph import Kind, Level, Traits

from .annealer import Annealer, Found
from .graphs import LocationGraphs, routing_graphs, stack
from .instance import Instance
from .kernels.edits import CLOSE, INSERT, OPEN, SWAP, TWO_OPT, edit
from .kernels.layout import Links
from .numbering import Tour
from .plan import NetworkPlan

PENALTY = 5.0  # the paper's λ: an overload of one typical demand costs this many round trips
SITE_EDITS, ROUTE_EDITS = 4, 20  # drawn at each step


class EditState:
    natural_work = 1

    def __init__(self, instance: Instance, seat: Seat) -> None:
        self.instance, self._generator = instance, seat.generator
        self._location = [LocationGraphs(view) for view in instance.estimate.views]
        self._routing = routing_graphs(instance)
        self._plan = Annealer(instance, seat.generator)
        links = self._plan.repair(instance.start).links if instance.start else self._noise()
        layout = instance.layout
        sites = np.arange(len(layout.level))[:, None]
        trips = instance.round_trips(sites, instance.place) if instance.plain else layout.round_trip
        self._plan.set_prices(PENALTY * (float(trips.mean()) + layout.vehicle_cost + instance.leg))
        self._plan.load(links)
        self._best = self._plan.current()

    def _noise(self) -> Links:
        """Customers in a random order, cut into routes of about a vehicle, from random depots.

        Where there are other rules, they are served one by one in a random order instead.
        """
        if not self.instance.plain:
            self._plan.begin(np.ones_like(self.instance.cheap))
            return self._plan.current().links
        layout, generator = self.instance.layout, self._generator
        routes = int(np.ceil(layout.demand.sum() / layout.vehicle_capacity))
        stops = np.array_split(generator.permutation(self.instance.visits), routes)
        sites = generator.integers(len(layout.site_capacity), size=routes)
        return self.instance.link(
            [Tour(s, each.tolist()) for s, each in zip(sites, stops, strict=True)]
        )

    def _draw(self) -> list[tuple[int, int, int]]:
        generator, used = self._generator, self._plan.used
        first = generator.integers(self.instance.stops_at[-1].stop, size=ROUTE_EDITS)
        near = self.instance.layout.neighbours[:, :10]
        second = near[first, generator.integers(near.shape[1], size=ROUTE_EDITS)]
        kinds = generator.choice([INSERT, SWAP, TWO_OPT], ROUTE_EDITS)
        sites = generator.permutation(len(used))[: SITE_EDITS * (len(used) > 1)].tolist()
        return [
            *zip(kinds.tolist(), first.tolist(), second.tolist(), strict=True),
            *((CLOSE if used[site] else OPEN, site, site) for site in sites),
        ]

    def observe(self, burst: Burst) -> Observation:
        plan, moves = self._plan, self._draw()
        gains = np.array([edit(plan.layout, plan.routes, *move, False) for move in moves])
        gains /= plan.score.cost or 1
        actions = [
            Action(Traits(Kind.EDIT, depth=move[0] > CLOSE, gain=gain), move)
            for move, gain in zip(moves, gains, strict=True)
        ]
        return Observation(actions, lambda: self._levels(moves), int(gains.argmax()))

    def _levels(self, moves: list[tuple[int, int, int]]) -> list[Level]:
        homes = self._plan.homes
        sites = np.zeros((len(moves), len(self._plan.used)), np.bool_)
        stops = np.zeros((len(moves), len(homes)), np.bool_)
        for row, (kind, *nodes) in enumerate(moves):
            if kind <= CLOSE:
                sites[row, nodes], stops[row] = True, homes == nodes[0]
            else:
                sites[row, homes[nodes].clip(min=0)], stops[row, nodes] = True, True
        return stack(self._location, self._routing, self._plan, sites, stops)

    def apply(self, action: Action, burst: Burst) -> None:
        kind, first, second = action.move
        edit(self._plan.layout, self._plan.routes, kind, first, second, True)
        if self._plan.score < self._best.score:
            self._best = self._plan.current()

    def offer(self) -> Offer:
        return Offer(*self._best)

    def adopt(self, offers: Sequence[Offer]) -> None:
        for offer in offers:
            if offer.score < self._best.score:
                self._best = Found(offer.score, offer.plan)
                if not offer.score.violation and offer.score.cost < self._plan.score.cost:
                    self._plan.load(offer.plan)

    def repair(self) -> NetworkPlan:
        repaired = self._plan.repair(self._plan.current().links)
        return self.instance.plan_of(min(self._best, repaired, key=lambda each: each.score).links)
