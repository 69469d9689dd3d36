"""Tiny random shops that draw on every rule and option. Every time is a multiple of a half.

Of each four seeds, one is a plain makespan shop, one has a rule or two, and the rest mix many.
"""

import datetime
import random
from contextlib import suppress

from rlgdm import InputError, Shop

PLAIN_RULES = ["flexibility", "setups", "releases", "waits", "fractions", "zeros"]
RULES = [
    *("pools", "shifts", "periods", "due", "transport", "started", "pins", "machine pins"),
    *("now", "branches", "after", "products", "dates", *PLAIN_RULES),
]
FAMILIES = ["red", "green", "blue"]
SHIFTS = [("06:00", "14:00"), ("00:00", "07:30"), ("22:00", "06:00"), ("08:00", "24:00")]
DAYS = ["weekdays", ["Mon", "Wed", "Friday", "weekends"], ["weekdays", "Sun"]]
A_MONDAY = datetime.datetime(2027, 2, 22)  # so that plans cross the end of a month


def tiny_shop(seed):
    """With each of the pins drawn that is not refused beside the earlier ones."""
    document, pins = Draw(seed).shop()
    shop = Shop.from_dict(document)
    for pin in pins:
        with suppress(InputError):
            shop = Shop.from_dict(document | {"pins": [*shop.pins, pin]})
    return shop


def altered(model, rows, generator, changes):
    """A copy of the rows with so many changes, most of which keep the durations right."""
    rows = list(rows)
    for _ in range(changes):
        index, kind = generator.randrange(len(rows)), generator.random()
        key, machine, start, end = row = rows.pop(index)
        if kind < 0.1:
            rows.insert(generator.randint(0, len(rows)), row)
            continue
        if kind < 0.3:
            machine = generator.choice(list(model.operations[key].machines))
        elif kind < 0.45:
            other = generator.choice(rows)
            start = generator.choice([other.start, other.end])
        elif kind < 0.95:
            start = max(start + generator.choice([-2, -1, -1, 1, 1, 2, 6]), 0)
        end = model.ends(key, machine).get(start, start + model.duration(key, machine))
        end -= kind >= 0.95 and end > start
        rows.insert(index, row._replace(machine=machine, start=start, end=end))
    return rows


class Draw(random.Random):
    """The random choices behind one shop."""

    def __init__(self, seed):
        super().__init__(seed)
        if seed % 4 == 0:
            self.rules = self.some(PLAIN_RULES, 0.4)
        elif seed % 4 == 1:
            self.rules = [RULES[seed // 4 % len(RULES)], *self.some(RULES, 0.05)]
        else:
            self.rules = self.some(RULES, 0.4 if seed % 4 == 2 else 0.7)

    def shop(self):
        """The shop's fields, and pins that may clash."""
        offset = datetime.timedelta(self.randrange(7), hours=self.choice([0, 0, 5.5, 20]))
        self.start = A_MONDAY + offset if self.has("dates") else None
        self.machine_ids = ["M1", "M2", "M3"][: self.randint(2, 3)]
        self.pools = {"crew": self.randint(1, 2), "jig": self.randint(1, 3)}
        self.now = self.randint(2, 6) if self.has("now") or self.has("started") else 0
        self.products, self.routings = [], {}
        self.calendars = [self.calendar(name) for name in ("one", "two")]
        jobs, left = [], self.randint(5, 9)
        while left:
            jobs.append(self.job("ABCDEFGHI"[len(jobs)], left))
            left -= len(self.routings[jobs[-1]["id"]])
        self.shuffle(jobs)  # so that a predecessor may be listed later
        weights = {"makespan": self.choice([0.5, 1, 3]), "tardiness": self.choice([1, 2.5, 10])}
        objectives = [None, "makespan", weights, weights]
        objectives += ["tardiness"] * any("due" in job for job in jobs)
        pools = [self.resource(name) | {"units": units} for name, units in self.pools.items()]
        fields = {
            "start": self.start,
            "unit": "hours",
            "now": self.moment(self.now) if self.now else None,
            "objective": self.choice(objectives) if self.has("due") else None,
            "calendars": self.calendars if self.has("shifts") or self.has("periods") else [],
            "machines": [self.machine(name) for name in self.machine_ids],
            "pools": pools if self.has("pools") else [],
            "products": self.products,
            "jobs": jobs,
            "setups": self.setups(jobs) if self.has("setups") else [],
            "transport": self.transport() if self.has("transport") else [],
        }
        return fields, self.pins()

    def has(self, rule, chance=1):
        return rule in self.rules and self.random() < chance

    def some(self, items, chance):
        return [item for item in items if self.random() < chance]

    def time(self, most):
        return self.randint(1, most) - 0.5 * self.has("fractions", 0.5)

    def moment(self, hours):
        is_dated = self.start and self.random() < 0.8
        return self.start + datetime.timedelta(hours=hours) if is_dated else hours

    def period(self, latest, longest):
        if self.start and self.random() < 0.15:
            return self.start.date() + datetime.timedelta(self.randrange(2))
        start = self.time(latest)
        return {"start": self.moment(start), "end": self.moment(start + self.time(longest))}

    def calendar(self, name):
        calendar = {"id": name}
        if self.has("shifts"):
            calendar["shifts"] = [
                {"start": start, "end": end}
                | ({"days": self.choice(DAYS)} if self.random() < 0.5 else {})
                for start, end in self.sample(SHIFTS, self.randint(1, 2))
            ]
        if self.has("periods", 0.5):
            last = [] if self.has("shifts") else [{"start": 20, "end": 120}]
            calendar["open"] = [self.period(4, 6), self.period(14, 6), *last]
        if self.has("periods", 0.6):
            calendar["closed"] = [self.period(12, 3) for _ in range(self.randint(1, 2))]
        return calendar

    def resource(self, name):
        resource = {"id": name}
        if self.has("shifts", 0.6) or self.has("periods", 0.4):
            resource["calendar"] = self.choice(["one", "one", "two"])
        if self.has("periods", 0.4):
            resource["closed"] = [self.period(10, 3)]
        return resource

    def machine(self, name):
        family = self.choice(FAMILIES) if self.has("setups", 0.5) else None
        fields = self.resource(name) | {"initial_family": family}
        if self.now and self.has("setups", 0.4):
            end = self.moment(self.now + self.time(3))
            fields["changeover"] = {"family": self.choice(FAMILIES), "end": end}
        return fields

    def operation(self, step):
        count = self.randint(1, len(self.machine_ids)) if self.has("flexibility") else 1
        able = self.sample(self.machine_ids, count)
        times = {name: 0 if self.has("zeros", 0.25) else self.time(4) for name in able}
        operation = {"machines": times, "pausable": self.random() < 0.5}
        if self.has("pools", 0.8):
            names = self.sample(list(self.pools), self.choice([1, 1, 2]))
            operation["needs"] = {name: self.randint(1, self.pools[name]) for name in names}
        if self.has("products", 0.3):
            operation["fixed_time"] = self.time(2)
        if self.has("waits", 0.5):
            operation["wait"] = self.time(4)
        if self.has("setups", 0.3):
            operation["family"] = self.choice(FAMILIES)
        if self.has("branches", 0.6):
            operation["follows"] = self.some(range(1, step), 0.5)
        return operation

    def predecessor(self):
        name = self.choice(list(self.routings))
        step = self.randint(1, len(self.routings[name]))
        return self.choice([name, {"job": name, "step": step}])

    def job(self, name, most_steps):
        job = {"id": name, "family": self.choice(FAMILIES) if self.has("setups", 0.6) else None}
        steps = min(self.choice([1, 2, 2, 3, 3]), most_steps)
        routing = [self.operation(step + 1) for step in range(steps)]
        if self.has("products", 0.7):
            fitting = [each for each in self.products if len(each["operations"]) <= most_steps]
            if not fitting or self.random() < 0.4:
                family = self.choice([None, *FAMILIES])
                fitting = [{"id": f"P{name}", "family": family, "operations": routing}]
                self.products += fitting
            product = self.choice(fitting)
            routing = product["operations"]
            job |= {"product": product["id"], "quantity": self.choice([1, 1, 2])}
        else:
            job["operations"] = routing
            if self.routings and self.has("after", 0.4):
                self.choice(routing)["after"] = [self.predecessor()]
        if self.routings and self.has("after", 0.4):
            job["after"] = [self.predecessor()]
        if self.has("releases", 0.6):
            job["release"] = self.moment(self.time(8))
        if self.has("due", 0.8):
            is_a_date = self.start and self.random() < 0.2
            job["due"] = self.start.date() if is_a_date else self.moment(self.time(12))
            job["priority"] = self.choice([0, 0.5, 1, 1, 2, 5])
        self.routings[name] = routing
        return job

    def setups(self, jobs):
        names = [None, None, *FAMILIES]
        for records in ([job for job in jobs if "product" not in job], self.products):
            names += [each["id"] for each in records if not each["family"]][:1]
        scopes = [None, None, self.choice(self.machine_ids)]
        times = [self.time(4) for _ in range(5)]
        keys = [(self.choice(names), self.choice(names), self.choice(scopes)) for _ in range(6)]
        return [
            {"previous": one, "next": other, "machines": machine, "time": self.choice([0, *times])}
            for one, other, machine in dict.fromkeys(keys + self.some([(None, None, None)], 0.5))
        ]

    def transport(self):
        names = [None, *self.machine_ids]
        pairs = dict.fromkeys((self.choice(names), self.choice(names)) for _ in range(4))
        return [{"origin": one, "destination": other, "time": self.time(3)} for one, other in pairs]

    def pins(self):
        pins = []
        for job, routing in self.routings.items():
            free = 0  # when the job's started work ends
            for step, operation in enumerate(routing, 1):
                machine = self.choice(list(operation["machines"]))
                pin = {"job": job, "step": step, "machine": machine}
                if free < self.now and self.has("started", 0.6):
                    start = self.randrange(int(2 * free), 2 * self.now) / 2
                    free = start + self.time(4)
                    end = self.moment(free) if self.random() < 0.6 else None
                    pins.append(pin | {"start": self.moment(start), "end": end})
                    continue
                free = self.now
                if self.has("pins", 0.25):
                    start = self.now + 6 * (step - 1) + self.time(10) - 1
                    pins.append(pin | {"start": self.moment(max(start, self.now))})
                elif self.has("machine pins", 0.4):
                    pins.append(pin)
        return pins
