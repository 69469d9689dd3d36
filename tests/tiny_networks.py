"""Tiny random networks, as plain dicts, that draw on every rule.

The seeds take turns at one, two and three echelons, and at few, some and many rules.
"""

import copy
import math
import random

RULES = [
    *("periods", "measures", "fractions", "zeros", "depot capacity", "handling", "must_be"),
    *("max_open", "ties", "admission", "skip", "types", "count", "home", "full loads"),
    *("windows", "depot hours", "service", "hourly", "duration", "matrix", "times", "globe"),
    *("road_factor", "decimals", "rounding"),
]
TIMED = {"windows", "depot hours", "service", "hourly", "duration", "times"}
ECHELONS = ["plants", "hubs", "satellites"]
PERIODS = ["Weekday", "Saturday"]
SIDE = 40  # of the square that holds the places; a leg takes about half an hour


def tiny_network(seed):
    return Draw(seed).network()


def random_plan(model, generator):
    """One that visits what it should, with no regard to any other rule."""
    routes = []
    for period in model.periods:
        stops = list(model.demands(period))
        for echelon in reversed(model.echelons):
            generator.shuffle(stops)
            depots, used = model.within(model.depots, echelon), []
            while stops:
                size, depot = generator.randint(1, 3), generator.choice(depots)
                vehicle = generator.choice(model.within(model.vehicles, echelon))
                routes.append(model.record((depot, stops[:size], vehicle), period))
                stops, used = stops[size:], [*used, depot]
            stops = list(dict.fromkeys(used))
    return {"routes": routes}


def altered(model, plan, generator):
    """A copy with one change, which as a rule leaves it near the edge of what is allowed."""
    plan = copy.deepcopy(plan)
    if not (routes := [route for route in plan["routes"] if route["stops"]]):
        return plan
    route, kind = generator.choice(routes), generator.random()
    stops, echelon = route["stops"], model.depots[route["from"]].get("echelon")
    depots = model.within(model.depots, echelon)
    peers = [
        each
        for each in routes
        if each["from"] in depots and each.get("period") == route.get("period")
    ]
    if kind < 0.15:
        generator.shuffle(stops)
    elif kind < 0.3:
        route["from"] = generator.choice(depots)
    elif kind < 0.45 and "vehicle" in route:
        route["vehicle"] = generator.choice(model.within(model.vehicles, echelon))
    elif kind < 0.6:
        plan["routes"].append(route | {"stops": [stops.pop()]})
    elif kind < 0.7:
        stops.remove(generator.choice(stops))
    elif kind < 0.75:
        generator.choice(peers)["stops"].append(generator.choice(stops))
    else:
        stop, target = stops.pop(generator.randrange(len(stops))), generator.choice(peers)["stops"]
        target.insert(generator.randint(0, len(target)), stop)
    return plan


def given(**fields):
    return {key: value for key, value in fields.items() if value is not None}


class Draw(random.Random):
    """The random choices behind one network."""

    def __init__(self, seed):
        super().__init__(seed)
        self.depth = seed % 3 + 1
        chance = [0.25, 0.4, 0.55][seed // 3 % 3]
        self.rules = {rule for rule in RULES if self.random() < chance}

    def network(self):
        echelons = ECHELONS[-self.depth :] if self.depth > 1 else [None]
        depots, vehicles, tiers = [], [], []
        for echelon in echelons:
            height = len(echelons) - 1 - echelons.index(echelon)
            size = 2 if self.depth == 3 and height else self.randint(2, 3)
            own = [self.depot(f"{'SHP'[height]}{n + 1}", echelon, height) for n in range(size)]
            if self.has("must_be", 0.7):
                self.choice(own)["must_be"] = self.choice(["open", "open", "closed"])
            fleet = self.fleet(echelon, height, own)
            limit = self.choice([1, 1, size - 1]) if self.has("max_open", 0.7) else None
            tiers.append(given(id=echelon, max_open=limit))
            depots, vehicles = depots + own, vehicles + fleet
        count = self.randint(4, 6 if self.depth < 3 else 5)
        customers = [self.customer(name, own, fleet) for name in "abcdef"[:count]]
        weights = [{"id": name, "weight": self.choice([0.5, 1, 2, 3])} for name in PERIODS]
        return given(
            measures=["kg", "m3"] if self.has("measures") else None,
            periods=weights if self.has("periods") else None,
            echelons=tiers if self.depth > 1 else None,
            max_open=tiers[0].get("max_open") if self.depth == 1 else None,
            rounding=self.choice(["up", "nearest"]) if self.has("rounding") else None,
            **self.roads(depots + customers),
            depots=depots,
            vehicles=vehicles,
            customers=customers,
        )

    def has(self, rule, chance=1):
        return rule in self.rules and self.random() < chance

    def amount(self, least, most):
        """Tenths do not add up exactly in binary, which tries the tolerance of a full vehicle."""

        def number():
            whole = self.randint(least, most)
            return whole / 10 if self.has("fractions") else whole

        if self.has("measures", 0.85):
            return {"kg": number(), "m3": number()} if self.random() < 0.85 else {"m3": number()}
        return number()

    def clock(self, least, most):
        time = self.randint(least, most)
        return f"{time // 60:02}:{time % 60:02}" if self.random() < 0.5 else time

    def depot(self, name, echelon, height):
        rate = self.choice([0.5, 1, 3]) * (10 if self.has("fractions") else 1)
        rate = {"kg": rate / 2, "m3": rate} if self.has("measures", 0.5) else rate
        # Short hours at one depot of each echelon bind, and the others keep the network feasible.
        opens, closes = ((510, 540), (570, 600)) if "1" in name else ((420, 490), (640, 730))
        return given(
            id=name,
            echelon=echelon,
            opening_cost=self.choice([0, 5] if self.has("max_open") else [0, 5, 10, 20, 40]),
            capacity=self.amount(12 + 4 * height, 26 + 6 * height)
            if self.has("depot capacity", 0.6)
            else None,
            handling_cost=rate if self.has("handling", 0.8) else None,
            earliest=self.clock(*opens) if self.has("depot hours", 0.85) else None,
            latest=self.clock(*closes) if self.has("depot hours", 0.85) else None,
            service_time=self.randint(5, 20) if self.has("service", 0.6) else None,
        )

    def fleet(self, echelon, height, depots):
        size = 2 if self.rules & {"types", "admission", "home", "duration"} else 1
        fleet = []
        for index in range(size):
            # The first type is the better, so that a limit on it binds.
            is_limited = index == 0
            least, most = (8, 15) if not height else (5, 11) if self.has("full loads") else (18, 40)
            count = self.randint(1, 2) if size > 1 else self.randint(3, 4)
            longest = self.clock(80, 140) if is_limited and self.has("duration") else None
            vehicle = given(
                id=f"{['van', 'lorry', 'train'][height]}{index + 1}",
                echelon=echelon,
                capacity=self.amount(least, most),
                fixed_cost=self.choice([0, 5, 15]) + 10 * index,
                distance_cost=self.choice([0.7, 1, 1.25] if is_limited else [1, 1.25, 1.5]),
                hourly_cost=self.choice([12, 30, 45]) if self.has("hourly", 0.9) else None,
                max_duration=longest,
                count=count if is_limited and self.has("count") else None,
                home=self.choice(depots)["id"] if is_limited and self.has("home", 0.8) else None,
            )
            fleet.append(vehicle)
        return fleet

    def customer(self, name, depots, fleet):
        customer = {"id": name, "demand": 0 if self.has("zeros", 0.25) else self.amount(1, 8)}
        if self.has("periods", 0.6):
            days = self.choice([PERIODS, PERIODS, PERIODS[:1], PERIODS[1:]])
            demands = {day: self.amount(1, 8) for day in days}
            if len(days) > 1 and self.has("zeros", 0.5):
                demands[self.choice(days)] = 0
            customer = {"id": name, "demand_by_period": demands}
        tie = [depot["id"] for depot in self.sample(depots, len(depots) - 1)]
        opens = self.randint(480, 600)
        return customer | given(
            depots=(tie if len(tie) > 1 else tie[0]) if self.has("ties", 0.25) else None,
            vehicles=[self.choice(fleet)["id"]] if self.has("admission", 0.35) else None,
            skip_cost=self.choice([0, 10, 25, 60]) if self.has("skip", 0.4) else None,
            earliest=self.clock(opens, opens) if self.has("windows", 0.8) else None,
            latest=self.clock(opens + 5, opens + 45) if self.has("windows", 0.8) else None,
            service_time=self.randint(5, 20) if self.has("service", 0.8) else None,
        )

    def roads(self, places):
        """Gives the places their positions, if they have any, and returns the network's keys."""
        points = [(self.randint(0, SIDE), self.randint(0, SIDE)) for _ in places]
        roads = {}
        if self.has("times"):
            roads["times"] = self.matrix(places, points, 1.3)
        elif self.rules & TIMED:
            roads["speed"] = self.choice([45, 60])
        if self.has("matrix"):
            return roads | {"distances": self.matrix(places, points, 1)}
        # Some lie across the 180th meridian.
        north, east = self.choice([(53, -1.5), (-17, 179.8)])
        for place, (x, y) in zip(places, points, strict=True):
            longitude = round((east + x / 100 + 180) % 360 - 180, 2)
            globe = {"latitude": round(north + y / 100, 2), "longitude": longitude}
            place |= globe if self.has("globe") else {"x": x, "y": y}
        return roads | given(
            road_factor=self.choice([1.1, 1.3]) if self.has("road_factor") else None,
            decimals=self.choice([0, 1]) if self.has("decimals") else None,
        )

    def matrix(self, places, points, scale):
        """Neither symmetric nor metric, with some arcs missing."""
        gaps = self.choice([0, 0.08, 0.15])

        def entry(one, other):
            length = scale * math.dist(points[one], points[other]) * self.uniform(0.3, 1.6)
            return None if one != other and self.random() < gaps else round(length, 1)

        rows = [[entry(one, other) for other in range(len(places))] for one in range(len(places))]
        if self.random() < 0.4:
            return rows
        names = [place["id"] for place in places]
        return {
            name: given(**dict(zip(names, row, strict=True)))
            for name, row in zip(names, rows, strict=True)
        }
