"""The ledger's running totals, quotes and times against the plain checker and slow versions."""

import math
import random
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from exact_network import NetworkModel
from numba import njit
from tiny import seat
from tiny_networks import ECHELONS, PERIODS, RULES, Draw, given, random_plan

import rlgdm
from rlgdm import Network, NetworkPlan
from rlgdm.engine.clock import Burst
from rlgdm.problems.network.annealer import Annealer
from rlgdm.problems.network.instance import Instance
from rlgdm.problems.network.kernels.edits import CLOSE, INSERT, edit
from rlgdm.problems.network.kernels.layout import ROUTES, UNSERVED
from rlgdm.problems.network.kernels.ledger import COST, EXCESS, PENALTY, TICKS, skip_price
from rlgdm.problems.network.kernels.quotes import quote_position, quote_route
from rlgdm.problems.network.kernels.timing import ONWARD, UP_TO
from rlgdm.problems.network.obstacles import obstacles
from rlgdm.problems.network.sites import SiteSearch

SEEDS = range(24)
every_seed = pytest.mark.parametrize("seed", SEEDS)


class LargerDraw(Draw):
    """From 30 to 60 customers, with limits that still bind. The first six have nearly all rules."""

    def __init__(self, seed):
        super().__init__(seed)
        if seed < 6:
            roads = {"matrix", "times"} if seed < 3 else {"globe", "road_factor", "decimals"}
            self.rules = set(RULES) - roads
        self.rules |= {"handling"}  # so that none is plain
        self.size = self.randint(30, 60)

    def network(self):
        depots, vehicles, tiers = [], [], []
        for height in reversed(range(self.depth)):
            echelon, count = ECHELONS[-1 - height], 3 if height else 6
            own = [self.depot(f"{'SHP'[height]}{n + 1}", echelon, height) for n in range(count)]
            if self.has("must_be"):
                own[-1]["must_be"], own[0]["must_be"] = "open", self.choice(["closed", None])
            fleet = self.fleet(echelon, height, own)
            limit = (2 if height else 4) if self.has("max_open") else None
            tiers.append(given(id=echelon, max_open=limit))
            self.enlarge(own, "capacity", self.size // 6)
            self.enlarge(fleet, "capacity", 6 if height else 3)
            self.enlarge(fleet, "count", 3 if len(fleet) > 1 else 7)
            depots, vehicles = depots + own, vehicles + fleet
        customers = [self.customer(f"c{n}", own, fleet) for n in range(self.size)]
        weights = [{"id": name, "weight": self.choice([0.5, 1, 3])} for name in PERIODS]
        return given(
            measures=["kg", "m3"] if self.has("measures") else None,
            periods=weights if self.has("periods") else None,
            echelons=tiers,
            rounding=self.choice(["up", "nearest"]) if self.has("rounding") else None,
            **self.roads(depots + customers),
            depots=[given(**depot) for depot in depots],
            vehicles=vehicles,
            customers=customers,
        )

    @staticmethod
    def enlarge(records, key, factor):
        for record in records:
            if isinstance(value := record.get(key), dict):
                record[key] = {measure: amount * factor for measure, amount in value.items()}
            elif value:
                record[key] = value * factor


@cache
def document_of(seed):
    """The first with no obstacle, as no other reaches the kernels."""
    draw = LargerDraw(seed)
    documents = (draw.network() for _ in range(50))
    return next(each for each in documents if not obstacles(Network.from_dict(each)))


@cache
def instance_of(seed):
    return Instance(Network.from_dict(document_of(seed)))


def annealer_on(seed):
    return Annealer(instance_of(seed), np.random.default_rng(seed))


def annealed(seed, temperature=0.3, work=300_000):
    annealer = annealer_on(seed)
    annealer.begin(np.ones_like(annealer.instance.cheap))
    annealer.anneal(temperature, temperature, work)
    return annealer


def arbitrary_plans(seed, count):
    model, generator = NetworkModel(document_of(seed)), random.Random(seed)
    return [NetworkPlan.from_dict(random_plan(model, generator)) for _ in range(count)]


def verdict_on(instance, links):
    return rlgdm.check(instance.network, instance.plan_of(links))


def assert_true(instance, found):
    verdict = verdict_on(instance, found.links)
    assert (found.score.violation == 0) == verdict.feasible, verdict.violations
    # Nothing says what a route costs that cannot be driven.
    if not any("missing arc" in each or "after its latest" in each for each in verdict.violations):
        assert found.score.cost == pytest.approx(verdict.cost, rel=1e-6)
    return verdict


def tours_of(annealer):
    return sorted(annealer.instance.unlink(annealer.current().links))


def heads_of(annealer):
    return annealer.routes.heads[: annealer.routes.counts[ROUTES]].tolist()


def stops_on(routes, head):
    stops = [int(routes.after[head])]
    while stops[-1] != head:
        stops.append(int(routes.after[stops[-1]]))
    return stops[:-1]


def books_of(annealer):
    ledger = annealer.routes.ledger
    entries = [annealer.routes.totals[[COST, EXCESS]], annealer.score, ledger.accounts["used"]]
    return np.concatenate([*entries, ledger.stops["served"], *ledger.cargo[: len(ledger.stops)]])


def assert_as_if_loaded(annealer):
    fresh = Annealer(annealer.instance, np.random.default_rng(0))
    fresh.layout = annealer.layout
    fresh.routes.ledger.accounts[:] = annealer.routes.ledger.accounts  # for the prices
    fresh.load(annealer.current().links)
    np.testing.assert_allclose(books_of(annealer), books_of(fresh), rtol=1e-7, atol=1e-6)
    # The penalty begins with every visit unserved, and keeps the rounding of that large sum.
    accounts, penalty = fresh.routes.ledger.accounts, fresh.routes.totals[PENALTY]
    rounding = 1e-6 + 1e-12 * accounts["price"] @ accounts["unit"]
    assert annealer.routes.totals[PENALTY] == pytest.approx(penalty, rel=1e-7, abs=rounding)
    # Loads are on a grid and lateness is in ticks, so these never drift.
    used, expected = (each.routes.ledger.accounts["used"] for each in (annealer, fresh))
    np.testing.assert_array_equal(used, expected)


def test_the_networks_have_ledgers_of_every_depth_and_most_have_a_plan():
    assert {instance_of(seed).ledger.levels for seed in SEEDS} == {1, 2, 3}
    assert sum(annealed(seed).record < math.inf for seed in SEEDS) >= 0.75 * len(SEEDS)


@every_seed
def test_annealing_keeps_true_totals(seed):
    annealer = annealer_on(seed)
    instance = annealer.instance
    allowed = (np.arange(len(instance.depots)) != seed % 4) | instance.cheap
    annealer.begin(allowed)
    for temperature in (30, 3, 0.3, 0.03):
        annealer.anneal(temperature, temperature, 200_000)
        assert_true(instance, annealer.current())
        assert_true(instance, annealer.best())
        assert_as_if_loaded(annealer)


@every_seed
def test_an_edit_gains_what_it_said_and_a_trial_changes_nothing(seed):
    annealer, generator = annealed(seed), np.random.default_rng(seed)
    instance, totals, start = annealer.instance, annealer.routes.totals, annealer.best().links
    for step in range(60):
        if step % 6 == 0:  # or the plan would soon break every rule at once
            annealer.load(start)
        kind = int(generator.integers(5))
        if kind <= CLOSE:
            first = second = int(generator.integers(len(instance.depots)))
        else:
            stops = instance.stops_at[generator.integers(len(instance.stops_at))]
            first = int(generator.integers(stops.start, stops.stop))
            second = int(generator.choice(instance.layout.neighbours[first]))
        tours, books = tours_of(annealer), books_of(annealer)
        gain = edit(annealer.layout, annealer.routes, kind, first, second, False)
        assert tours_of(annealer) == tours
        np.testing.assert_array_equal(books_of(annealer), books)
        before = totals[COST] + totals[PENALTY]
        edit(annealer.layout, annealer.routes, kind, first, second, True)
        assert totals[COST] + totals[PENALTY] == pytest.approx(before - gain, rel=1e-9)
        if step % 3 == 0:
            assert_as_if_loaded(annealer)
            assert_true(instance, annealer.current())


@every_seed
def test_a_merged_plan_is_true_and_no_worse_than_either(seed):
    annealer, mixer = annealed(seed), annealer_on(seed)
    for _ in range(4):
        first = annealer.current()
        annealer.anneal(1, 0.3, 50_000)
        for second in (annealer.current(), annealer.best()):
            merged = mixer.merged(first, second)
            assert merged.score <= min(first.score, second.score)
            assert_true(mixer.instance, merged)


@every_seed
def test_an_arbitrary_plan_is_costed_truly_and_repaired(seed):
    annealer = annealer_on(seed)
    instance = annealer.instance
    for links in [instance.empty_links(), *map(instance.links_of, arbitrary_plans(seed, 3))]:
        annealer.set_prices(instance.leg)
        annealer.load(links)
        before = annealer.current()
        assert_true(instance, before)
        repaired = annealer.repair(links)
        violations = assert_true(instance, repaired).violations
        assert_as_if_loaded(annealer)
        assert repaired.score.violation < before.score.violation or not repaired.score.violation
        # A site may always start a route, so only customers can be left waiting.
        assert not [each for each in violations if each.startswith("depot") and " is " in each]
        assert not [each for each in violations if "tied" in each or "admit" in each]


@every_seed
def test_repair_leaves_a_feasible_plan_no_worse(seed):
    best = annealed(seed).best()
    if not best.score.violation:
        repaired = annealer_on(seed).repair(best.links)
        assert repaired.score.violation == 0
        assert repaired.score.cost <= best.score.cost * (1 + 1e-9)


def test_repair_serves_no_optional_customer_whose_supply_costs_more_than_skipping():
    places = [("P", "plants", 0), ("S", "satellites", 1), ("Far", "satellites", 100)]
    network = Network.from_dict(
        {
            "echelons": [{"id": "plants"}, {"id": "satellites"}],
            "depots": [{"id": name, "echelon": tier, "x": x, "y": 0} for name, tier, x in places],
            "vehicles": [{"id": tier, "echelon": tier} for tier in ("plants", "satellites")],
            "customers": [
                {"id": "a", "x": 2, "y": 0, "demand": 1},
                {"id": "b", "x": 101, "y": 0, "demand": 1, "skip_cost": 10},
            ],
        }
    )
    routes = [{"from": "P", "stops": ["S"]}, {"from": "S", "stops": ["a"]}]
    instance = Instance(network, NetworkPlan.from_dict({"routes": routes}))
    repaired = Annealer(instance, np.random.default_rng(0)).repair(instance.start)
    assert repaired.score == (0, pytest.approx(2 + 2 + 10))


# Not `@kernel`: its disk cache would miss an edit to the helpers, which are in another folder.
@njit(_nrt=False, error_model="numpy")
def quoted(ledger, layout, routes, route, stop):
    """What serving `stop` on `route` would add to the penalised cost, and the node to follow."""
    travel, node = quote_position(ledger, layout, routes, route, stop, stop, math.inf)
    cost = quote_route(ledger, layout, routes, route, stop) + travel
    return cost - skip_price(ledger, stop), node


def without(annealer, stop):
    instance = annealer.instance
    return instance.link(
        tour._replace(stops=[each for each in tour.stops if each != stop])
        for tour in tours_of(annealer)
    )


@every_seed
def test_a_quote_is_what_inserting_and_settling_adds(seed):
    source, annealer, compared = annealed(seed, temperature=3), annealer_on(seed), 0
    layout, routes, ledger = annealer.layout, annealer.routes, annealer.routes.ledger
    ledger.accounts[:] = source.routes.ledger.accounts  # for prices and tolls that all differ
    tick = ledger.levels * ledger.accounts["price"][:2].sum() / TICKS
    for stop in range(0, annealer.instance.visits, 4):
        annealer.load(without(source, stop))
        assert routes.route[stop] == UNSERVED
        for route in heads_of(annealer):
            quote, node = quoted(ledger, layout, routes, route, stop)
            if quote < math.inf:
                added = -edit(layout, routes, INSERT, stop, int(node), False)
                assert quote == pytest.approx(added, rel=1e-9, abs=1e-4 + tick), (stop, route)
                compared += 1
    assert compared


def simulated(start, calls, legs):
    """The minutes taken and those late. A vehicle that is late goes back in time."""
    time, taken, late = start, 0.0, 0.0
    for (earliest, latest, service), leg in zip(calls, [0, *legs], strict=True):
        wait, overdue = max(earliest - time - leg, 0), max(time + leg - latest, 0)
        time += leg + wait - overdue + service
        taken, late = taken + leg + wait + service, late + overdue
    return taken, late


def assert_span(span, calls, legs):
    """Its first and last starts give its times, and starting outside them is worse."""
    taken, late, first, last = span
    for start in (first, min(last, first + 1e4)):
        assert simulated(start, calls, legs) == pytest.approx((taken, late), abs=1e-6)
    assert simulated(first - 1, calls, legs) == pytest.approx((taken + 1, late), abs=1e-6)
    if last < 1e9:
        assert simulated(last + 1, calls, legs) == pytest.approx((taken, late + 1), abs=1e-6)


@every_seed
def test_spans_match_a_forward_simulation(seed):
    loaded = annealer_on(seed)
    loaded.load(loaded.instance.links_of(*arbitrary_plans(seed, 1)))
    for annealer in (loaded, annealed(seed)) if loaded.instance.network.has_time_rules else ():
        routes, ledger = annealer.routes, annealer.routes.ledger
        hours = ledger.stops[["earliest", "latest", "service"]].tolist()
        for head in heads_of(annealer)[::2]:
            stops, home = stops_on(routes, head), (*hours[ledger.tallies["base"][head]][:2], 0)
            calls = [home, *(hours[stop] for stop in stops), home]
            legs = [
                float(ledger.minutes[leg]) for leg in pairwise(routes.place[[head, *stops, head]])
            ]
            for index, stop in enumerate(stops, 1):
                spans = ledger.spans[stop]
                assert_span(spans[UP_TO : UP_TO + 4], calls[: index + 1], legs[:index])
                assert_span(spans[ONWARD : ONWARD + 4], calls[index:], legs[index:])


@every_seed
def test_plans_and_links_make_round_trips(seed):
    def listed(routes):
        return sorted((each.depot, each.stops, each.vehicle, each.period) for each in routes)

    instance, links = instance_of(seed), annealed(seed).current().links
    plan = instance.plan_of(links)
    assert sorted(instance.unlink(instance.links_of(plan))) == sorted(instance.unlink(links))
    assert instance.plan_of(instance.links_of(plan)) == plan
    skipped = {each.customer for each in rlgdm.check(instance.network, plan).report.unserved}
    assert skipped <= set(plan.unserved)

    closed = {depot.id for depot in instance.network.depots if depot.must_be == "closed"}
    for plan in arbitrary_plans(seed, 2):
        kept = [
            route.model_copy(update={"stops": stops})
            for route in plan.routes
            if route.depot not in closed and (stops := [s for s in route.stops if s not in closed])
        ]
        assert listed(instance.plan_of(instance.links_of(plan)).routes) == listed(kept)


def sited_network(seed):
    """Few sets hold all demand within the limits, but the largest sites with the forced one do."""
    generator = random.Random(seed)
    customers = [{"id": f"c{n}", "demand": generator.randint(1, 9)} for n in range(40)]
    for customer in customers[: 8 * (seed % 2)]:
        customer["skip_cost"] = 30
    total, echelons = sum(each["demand"] for each in customers), ECHELONS[-1 - seed % 3 :]
    depots = [
        given(
            id=f"{echelon}{index}",
            echelon=echelon,
            capacity=math.ceil(share * total),
            opening_cost=generator.randint(0, 400),
            must_be={0.1: "open", 0.9: "closed"}.get(share),
        )
        for echelon in echelons
        for index, share in enumerate(
            generator.sample([0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.9], 8)
        )
    ]
    for place in depots + customers:
        place |= {"x": generator.randint(0, 99), "y": generator.randint(0, 99)}
    return Network.from_dict(
        {
            "echelons": [{"id": name, "max_open": generator.randint(3, 4)} for name in echelons],
            "vehicles": [{"id": name, "echelon": name, "capacity": 40} for name in echelons],
            "depots": depots,
            "customers": customers,
        }
    )


def assert_within_limits(instance, sites):
    network, chosen = instance.network, [instance.depots[site] for site in np.flatnonzero(sites)]
    need = sum(each.demand for each in network.customers if each.skip_cost is None)
    assert {each.id for each in network.depots if each.must_be == "open"} <= {d.id for d in chosen}
    for echelon in network.tiers:
        own = [depot for depot in chosen if depot.echelon == echelon.id]
        assert len(own) <= echelon.max_open
        assert sum(depot.capacity for depot in own) >= need


@pytest.mark.parametrize("seed", range(12))
def test_sets_of_sites_keep_the_limits_of_every_level(seed):
    instance, generator = Instance(sited_network(seed)), np.random.default_rng(seed)
    search = SiteSearch(instance.estimate, instance.cheap, seat(seed))
    for share in np.linspace(0, 1, 12):
        sites = generator.random(len(instance.depots)) < share
        completed = search.completed(sites)
        assert_within_limits(instance, completed)
        assert search.cost(completed) < math.inf
        assert (search.completed(completed) == completed).all()
    search.chain(search.drawn(), Burst.untimed(), 200_000)
    search.widen()
    assert len(search.shortlist()) > 1
    for sites, cost in search.shortlist():
        assert_within_limits(instance, sites)
        assert search.cost(sites) == pytest.approx(cost)


@every_seed
def test_sets_of_sites_keep_their_counts_under_every_rule(seed):
    instance = instance_of(seed)
    search = SiteSearch(instance.estimate, instance.cheap, seat(seed))
    search.chain(search.drawn(), Burst.untimed(), 100_000)
    search.widen()
    extremes = [search.completed(np.full_like(instance.cheap, state)) for state in (False, True)]
    for sites in [*extremes, *(sites for sites, _ in search.shortlist())]:
        assert sites[instance.forced].all()
        for echelon, own in zip(instance.network.tiers, instance.sites_at, strict=True):
            assert 1 <= sites[own].sum() <= (echelon.max_open or math.inf)
