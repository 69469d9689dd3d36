"""A network's sites, vehicles and stops as the kernels count them, and plans to and from that."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Flags

from .check import trips_of
from .data import Network
from .kernels.layout import Links, empty_links
from .plan import NetworkPlan


class Tour(NamedTuple):
    site: int
    stops: Sequence[int]
    vehicle: int = 0


class Numbering:
    """Closed depots are left out. In a plain network, sites are not stops."""

    def __init__(self, network: Network) -> None:
        self.network, self.plain = network, network.is_plain
        depots, customers = network.depots, len(network.customers)
        usable = (row for row, depot in enumerate(depots) if depot.must_be != "closed")
        self._rows = sorted(usable, key=lambda row: network.level_of(depots[row]))
        self.depots = [depots[row] for row in self._rows]
        self.level = np.array([network.level_of(depot) for depot in self.depots])
        self.forced = np.array([depot.must_be == "open" for depot in self.depots])
        self.site_ids = {depot.id: site for site, depot in enumerate(self.depots)}
        self.periods = list(network.period_weights)
        self.first_site = customers
        self.places = np.r_[len(depots) + np.arange(customers), self._rows]  # in `network.places`

        orders = [network.orders(period) for period in self.periods]
        self.demands = [demand for each in orders for demand in each.values()]  # by visit
        self.visits, periods = len(self.demands), len(orders)
        sites = np.arange(0 if self.plain else len(self.depots))
        self.place = np.r_[
            [row for each in orders for row in each], customers + sites.repeat(periods)
        ]
        visit_periods = np.arange(periods).repeat([len(each) for each in orders])
        self.period = np.r_[visit_periods, np.tile(np.arange(periods), len(sites))]

        firsts = self.level.searchsorted(np.arange(len(network.tiers) + 1)).tolist()
        self.sites_at = [slice(first, last) for first, last in pairwise(firsts)]  # by level
        ends = [0, *(self.visits + first * periods for first in firsts[:-1])]
        self.stops_at = [slice(first, last) for first, last in pairwise(ends)]

    def empty_links(self) -> Links:
        return empty_links(self.place, self.first_site)

    def link(self, tours: Iterable[Tour]) -> Links:
        links = self.empty_links()
        filled = (tour for tour in tours if len(tour.stops))
        for head, (site, stops, vehicle) in enumerate(filled, len(self.place)):
            links.place[head], links.vehicle[head] = self.first_site + site, vehicle
            links.after[[head, *stops]] = [*stops, head]
        return links

    def unlink(self, links: Links) -> list[Tour]:
        after, tours = links.after.tolist(), []
        for head in range(len(self.place), len(after)):
            stops, node = [], after[head]
            while node != head:
                stops.append(node)
                node = after[node]
            if stops:
                site = int(links.place[head]) - self.first_site
                tours.append(Tour(site, stops, int(links.vehicle[head])))
        return tours

    def used_by(self, links: Links) -> Flags:
        stops = len(self.place)
        places = links.place[stops:][links.after[stops:] < stops]
        return np.bincount(places - self.first_site, minlength=len(self.depots)) > 0

    def links_of(self, plan: NetworkPlan) -> Links:
        """A stop that the plan visits twice keeps its first visit. A closed depot's routes go."""
        sites = {row: site for site, row in enumerate(self._rows)}
        vehicles = {vehicle.id: index for index, vehicle in enumerate(self.network.fleet)}
        rows, periods = self.places[self.place].tolist(), [self.periods[p] for p in self.period]
        waiting = {key: stop for stop, key in enumerate(zip(rows, periods, strict=True))}
        tours = []
        for trip in trips_of(self.network, plan):
            if trip.depot in sites:
                keys = [(row, trip.period) for row in trip.stops]
                stops = [waiting.pop(key) for key in keys if key in waiting]
                tours.append(Tour(sites[trip.depot], stops, vehicles[trip.vehicle.id]))
        return self.link(tours)

    def plan_of(self, links: Links) -> NetworkPlan:
        """Its routes run by period, and from the top echelon down."""
        places, fleet = self.network.places, self.network.fleet
        ids = [places[row].id for row in self.places[self.place]]
        tours = self.unlink(links)
        tours.sort(key=lambda tour: (self.period[tour.stops[0]], -self.level[tour.site], tour))
        routes = [
            {
                "from": self.depots[site].id,
                "stops": [ids[stop] for stop in stops],
                "vehicle": fleet[vehicle].id,
                "period": self.periods[self.period[stops[0]]],
            }
            for site, stops, vehicle in tours
        ]
        unserved = np.flatnonzero(links.after[: self.visits] == np.arange(self.visits))
        names = list(dict.fromkeys(ids[stop] for stop in unserved))
        return NetworkPlan.from_dict({"routes": routes, "unserved": names})
