"""An exact solver and an evaluator for tiny networks, written from docs/networks.md alone.

Both work on plain dicts and use nothing of rlgdm, so that they do not share its mistakes.
"""

import math
from collections import Counter
from functools import cache
from itertools import combinations, pairwise, permutations, product

EARTH_RADIUS = 6371.0088
LOAD_SLACK, TIME_SLACK = 1 + 1e-9, 1 + 1e-6
NOISE = 1e-9  # so that 0.1 × 30 is not rounded up to 4


def minutes(record, key, default):
    time = record.get(key, default)
    if isinstance(time, str):
        hours, rest = time.split(":")
        return 60 * int(hours) + int(rest)
    return time


def admits(stop, key, name):
    names = stop.get(key, [name])
    return name in ([names] if isinstance(names, str) else names)


def great_circle(one, other):
    def unit_vector(place):
        north, east = math.radians(place["latitude"]), math.radians(place["longitude"])
        return math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)

    return 2 * EARTH_RADIUS * math.asin(math.dist(unit_vector(one), unit_vector(other)) / 2)


def keep_cheaper(table, key, cost, routes):
    if key not in table or cost < table[key][0]:
        table[key] = cost, routes


class NetworkModel:
    """A route is (depot, stops, vehicle), by id. No depot may share its id with a customer."""

    def __init__(self, document):
        self.document = document
        self.measures = document.get("measures", [None])
        self.periods = {each["id"]: each.get("weight", 1) for each in document.get("periods", [])}
        self.periods = self.periods or {None: 1}
        self.echelons = [each["id"] for each in document.get("echelons", [])] or [None]
        self.depots = {each["id"]: each for each in document["depots"]}
        self.customers = {each["id"]: each for each in document["customers"]}
        self.places = self.depots | self.customers
        fleet = document.get("vehicles") or [document.get("vehicle", {})]
        self.vehicles = {each.get("id"): each for each in fleet}
        self.drive, self.leg = cache(self.drive), cache(self.leg)

    # The data

    def amount(self, record, key, default):
        value = record.get(key, {})
        value = value if isinstance(value, dict) else {self.measures[0]: value}
        return tuple(value.get(measure, default) for measure in self.measures)

    def total(self, loads):
        return tuple(map(sum, zip(*loads, strict=True))) or (0,) * len(self.measures)

    def demands(self, period):
        demands = {}
        for name, customer in self.customers.items():
            if "demand_by_period" not in customer:
                demands[name] = self.amount(customer, "demand", 0)
            elif any(load := self.amount(customer["demand_by_period"], period, 0)):
                demands[name] = load
        return demands

    def within(self, records, echelon):
        return [name for name, record in records.items() if record.get("echelon") == echelon]

    def entry(self, key, origin, destination):
        matrix = self.document[key]
        if isinstance(matrix, dict):
            return matrix.get(origin, {}).get(destination)
        order = list(self.places)
        return matrix[order.index(origin)][order.index(destination)]

    def distance(self, origin, destination):
        if "distances" in self.document:
            return self.entry("distances", origin, destination)
        one, other = self.places[origin], self.places[destination]
        if all("x" in place for place in self.places.values()):
            distance = math.hypot(one["x"] - other["x"], one["y"] - other["y"])
        else:
            distance = great_circle(one, other)
        distance *= self.document.get("road_factor", 1)
        if "decimals" in self.document:
            scale = 10 ** self.document["decimals"]
            return math.floor(distance * scale + NOISE) / scale
        return distance

    def leg(self, origin, destination):
        """Its distance and its minutes, or None if the arc is missing."""
        distance = self.distance(origin, destination)
        if distance is None:
            return None
        if "times" in self.document:
            time = self.entry("times", origin, destination)
            return None if time is None else (distance, time)
        return distance, 60 * distance / self.document.get("speed", math.inf)

    # One route

    def rounded(self, cost):
        rounding = self.document.get("rounding", "none")
        if rounding == "up":
            return math.ceil(cost - NOISE)
        return math.floor(cost + 0.5 + NOISE) if rounding == "nearest" else cost

    def duration(self, depot, stops, times):
        """The least minutes from leaving to returning, or None if a window is missed."""
        home = self.places[depot]
        visits = [self.places[stop] for stop in stops] + [{"latest": home.get("latest", math.inf)}]

        def drive_from(clock):
            """When it is back, and how much later it could have left if it had never waited."""
            busy, spare = clock, math.inf
            for visit, time in zip(visits, times, strict=True):
                clock, busy = max(clock + time, minutes(visit, "earliest", 0)), busy + time
                latest = minutes(visit, "latest", math.inf)
                if clock > latest * TIME_SLACK:
                    return None
                spare = min(spare, latest - busy)
                service = minutes(visit, "service_time", 0)
                clock, busy = clock + service, busy + service
            return clock, min(clock - busy, max(spare, 0))

        start = minutes(home, "earliest", 0)
        if (outcome := drive_from(start)) is None:
            return None
        back, avoidable_wait = outcome
        return back - start - avoidable_wait

    def drive(self, depot, stops, name):
        """The cost of driving a route once, whatever it carries, and the rules that it breaks."""
        vehicle, broken = self.vehicles[name], set()
        legs = [self.leg(*pair) for pair in pairwise([depot, *stops, depot])]
        if None in legs:
            return 0, {"arc"}
        if vehicle.get("home", depot) != depot:
            broken.add("home")
        if not all(admits(self.places[stop], "depots", depot) for stop in stops):
            broken.add("tie")
        if not all(admits(self.places[stop], "vehicles", name) for stop in stops):
            broken.add("admission")
        duration = self.duration(depot, stops, [time for _, time in legs])
        if duration is None:
            return 0, broken | {"window"}
        if duration > minutes(vehicle, "max_duration", math.inf) * TIME_SLACK:
            broken.add("duration")
        rate = vehicle.get("distance_cost", 1)
        cost = vehicle.get("fixed_cost", 0) + vehicle.get("hourly_cost", 0) * duration / 60
        return cost + sum(self.rounded(rate * distance) for distance, _ in legs), broken

    def fill(self, load, record):
        """The greatest share of a capacity that the load takes."""
        pairs = zip(load, self.amount(record, "capacity", math.inf), strict=True)
        return max(part / room if room else math.inf if part else 0 for part, room in pairs)

    def haul(self, depot, stops, name, demands):
        """A route with its full loads: the cost, the vehicles used, and the rules broken."""
        vehicle, rests, used = self.vehicles[name], [], 1
        cost, broken = self.drive(depot, stops, name)
        for stop in stops:
            load = demands[stop]
            if stop in self.depots and LOAD_SLACK < (fill := self.fill(load, vehicle)) < math.inf:
                full_loads = math.ceil(fill / LOAD_SLACK) - 1
                each, faults = self.drive(depot, (stop,), name)
                cost, used, broken = cost + full_loads * each, used + full_loads, broken | faults
                load = tuple(part * (1 - full_loads / fill) for part in load)
            rests.append(load)
        if self.fill(self.total(rests), vehicle) > LOAD_SLACK:
            broken = broken | {"vehicle capacity"}
        return cost, used, broken

    # Depots

    def handle(self, name, load):
        """What a depot pays to serve a load in one period, and the rules that it breaks."""
        depot = self.depots[name]
        rates = self.amount(depot, "handling_cost", 0)
        cost = sum(rate * part for rate, part in zip(rates, load, strict=True))
        return cost, {"depot capacity"} if self.fill(load, depot) > LOAD_SLACK else set()

    def open(self, used):
        """The cost of opening these depots and those that must be, and the rules broken."""
        opened = [
            depot
            for name, depot in self.depots.items()
            if name in used or depot.get("must_be") == "open"
        ]
        broken = {"closed" for depot in opened if depot.get("must_be") == "closed"}
        counts = Counter(depot.get("echelon") for depot in opened)
        limits = [(self.document, len(opened))]
        limits += [(each, counts[each["id"]]) for each in self.document.get("echelons", [])]
        if any(count > record.get("max_open", math.inf) for record, count in limits):
            broken.add("max_open")
        return sum(depot.get("opening_cost", 0) for depot in opened), broken

    def is_in_fleet(self, used):
        return all(count <= self.vehicles[name].get("count", math.inf) for name, count in used)

    # A whole plan

    def evaluate(self, plan):
        """The cost of a plan, and the names of the rules that it breaks."""
        routes = [route for route in plan["routes"] if route["stops"]]
        cost, broken = self.open({route["from"] for route in routes})
        for period, weight in self.periods.items():
            demands = self.demands(period)
            for echelon in reversed(self.echelons):
                own = [
                    route
                    for route in routes
                    if route.get("period", period) == period
                    and self.depots[route["from"]].get("echelon") == echelon
                ]
                more, faults, demands = self.evaluate_echelon(echelon, own, demands)
                cost, broken = cost + weight * more, broken | faults
        return cost, broken

    def evaluate_echelon(self, echelon, routes, demands):
        """Its cost in one period, the rules that it breaks, and the load of each used depot."""
        cost, broken, loads, used = 0, set(), {}, Counter()
        visits = Counter(stop for route in routes for stop in route["stops"])
        if any(count > 1 or stop not in demands for stop, count in visits.items()):
            broken.add("needless visit")
        for stop in demands.keys() - visits.keys():
            cost += self.places[stop].get("skip_cost", 0)
            broken |= set() if "skip_cost" in self.places[stop] else {"no visit"}
        demands = dict.fromkeys(visits, self.total([])) | demands
        for route in routes:
            depot, stops = route["from"], tuple(route["stops"])
            name = route.get("vehicle", self.within(self.vehicles, echelon)[0])
            more, count, faults = self.haul(depot, stops, name, demands)
            cost, broken = cost + more, broken | faults
            used[name] += count
            loads.setdefault(depot, []).extend(demands[stop] for stop in stops)
        loads = {depot: self.total(parts) for depot, parts in loads.items()}
        for depot, load in loads.items():
            more, faults = self.handle(depot, load)
            cost, broken = cost + more, broken | faults
        return cost, broken | (set() if self.is_in_fleet(used.items()) else {"count"}), loads

    def solve(self):
        """The least cost and a plan that has it, or None if there is no plan."""
        search, table = Enumeration(self), {frozenset(): (0, [])}
        for period, weight in self.periods.items():
            options = search.serve(len(self.echelons) - 1, tuple(self.demands(period).items()))
            before, table = table, {}
            for used, (cost, routes) in options.items():
                records = [self.record(route, period) for route in routes]
                for earlier, (paid, kept) in before.items():
                    keep_cheaper(table, earlier | used, paid + weight * cost, kept + records)
        plans = [
            (cost + self.open(used)[0], {"routes": routes})
            for used, (cost, routes) in table.items()
            if not self.open(used)[1]
        ]
        return min(plans, key=lambda pair: pair[0], default=None)

    def record(self, route, period):
        depot, stops, vehicle = route
        record = {"from": depot, "stops": list(stops), "vehicle": vehicle, "period": period}
        return {key: value for key, value in record.items() if value is not None}


class Enumeration:
    """Every way to serve one period. `demands` is a tuple of (stop, load), so that it hashes.

    Each table maps what the rest of the plan must know to the least (cost, routes).
    """

    def __init__(self, model):
        self.model = model
        self.serve, self.share = cache(self.serve), cache(self.share)
        self.cover, self.tour = cache(self.cover), cache(self.tour)

    def serve(self, level, demands):
        """From this echelon and all above it, by the set of depots used."""
        if level < 0:
            return {frozenset(): (0, ())}
        model, table = self.model, {}
        depots = model.within(model.depots, model.echelons[level])
        choices = [depots + [None] * ("skip_cost" in model.places[stop]) for stop, _ in demands]
        for choice in product(*choices):
            shares = dict.fromkeys(depots, ())
            cost, fleets, loads = 0, {(): (0, ())}, []
            for demand, depot in zip(demands, choice, strict=True):
                if depot is None:
                    cost += model.places[demand[0]]["skip_cost"]
                else:
                    shares[depot] += (demand,)
            for depot, share in shares.items():
                if share and fleets:
                    load, handling, ways = self.share(depot, share)
                    cost, fleets = cost + handling, self.join(fleets, ways, {})
                    loads.append((depot, load))
            if fleets:
                driving, routes = min(fleets.values(), key=lambda pair: pair[0])
                used = frozenset(depot for depot, _ in loads)
                for above, (supply, upper) in self.serve(level - 1, tuple(loads)).items():
                    keep_cheaper(table, used | above, cost + driving + supply, upper + routes)
        return table

    def share(self, depot, demands):
        """A depot's load, its cost of handling, and its ways to drive."""
        load = self.model.total(load for _, load in demands)
        cost, broken = self.model.handle(depot, load)
        return load, cost, {} if broken else self.cover(depot, demands)

    def cover(self, depot, demands):
        """With any routes from one depot, by the counted vehicles used."""
        if not demands:
            return {(): (0, ())}
        table, (first, *others) = {}, demands
        for size in range(len(demands)):
            for company in combinations(others, size):
                if tours := self.tour(depot, (first, *company)):
                    rest = tuple(each for each in others if each not in company)
                    self.join(tours, self.cover(depot, rest), table)
        return table

    def tour(self, depot, demands):
        """With one route, by the counted vehicles used."""
        model, table, loads = self.model, {}, dict(demands)
        for name in model.within(model.vehicles, model.depots[depot].get("echelon")):
            for stops in permutations(loads):
                cost, count, broken = model.haul(depot, stops, name, loads)
                if "vehicle capacity" in broken:
                    break  # no other order carries less
                if not broken:
                    used = (name,) * count if "count" in model.vehicles[name] else ()
                    keep_cheaper(table, used, cost, ((depot, stops, name),))
        return table

    def join(self, ones, others, table):
        for (one, (cost, routes)), (other, (more, rest)) in product(ones.items(), others.items()):
            used = tuple(sorted(one + other, key=str))
            if not used or self.model.is_in_fleet(Counter(used).items()):
                keep_cheaper(table, used, cost + more, routes + rest)
        return table
