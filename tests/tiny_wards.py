"""Tiny random wards that draw on every rule and option. About three in four have a roster."""

import datetime
import random

from rlgdm.problems.roster.data import Ward

TIMES = {
    "E": [("07:00", "14:25"), ("06:00", "14:00"), ("07:00", "19:30")],
    "L": [("13:30", "21:15"), ("16:00", "24:00")],
    "N": [("22:00", "07:00"), ("21:00", "07:25"), ("08:00", "08:00")],
}
WEEKDAYS = ["Mon", "Tuesday", "Wed", "Thursday", "Fri", "Sat", "Sunday"]
A_MONDAY = datetime.date(2027, 2, 22)  # so that periods cross the end of a month
SHIFT_MINUTES = 445  # the unit in which limits on minutes are drawn


def tiny_ward(seed):
    return Ward.from_dict(Draw(seed).ward())


def altered(ward, roster, generator, cells):
    """A copy of the roster with so many cells drawn afresh."""
    copy = {name: list(line) for name, line in roster.items()}
    choices = [None, *(shift.id for shift in ward.shifts)]
    for _ in range(cells):
        line = copy[generator.choice(ward.staff).id]
        line[generator.randrange(ward.days)] = generator.choice(choices)
    return copy


class Draw(random.Random):
    """The random choices behind one ward."""

    def ward(self):
        self.days = self.randint(4, 10)
        self.start = A_MONDAY + datetime.timedelta(self.randrange(7)) if self.chance(0.8) else None
        self.first_weekday = self.start.weekday() if self.start else 0
        self.shift_ids = self.sample(list(TIMES), self.randint(1, 3))
        self.person_ids = list("ABCD"[: self.randint(2, 4)])
        self.has_huge_weights = self.chance(0.15)
        shifts = [self.shift(name) for name in self.shift_ids]
        staff = [self.person(name) for name in self.person_ids]
        is_timed = all("start" in shift for shift in shifts)
        cover = [self.cover(), *self.several(self.cover, 3)]
        leave = self.several(self.leave, 2)
        replanning = self.replanning() if self.chance(0.3) else {}
        return replanning | {
            "start": self.start,
            "days": self.days,
            "shifts": shifts,
            "staff": staff,
            "min_rest_hours": self.choice([0, 0, 11, 11, 16.5, 35]) if is_timed else 0,
            "people_groups": {"pair": self.some(self.person_ids), "team": ["pair", "senior"]},
            "shift_groups": {"heavy": self.some(self.shift_ids), "light": "not heavy"},
            "date_groups": {"feasts": self.fixed_dates(), "busy": ["feasts", self.weekday()]},
            "cover": cover,
            "leave": leave,
            "requests": self.several(self.request, 4),
            "pins": self.pins(staff, away={record["person"] for record in leave}),
            "patterns": self.several(self.pattern, 3),
            "counts": self.several(self.count, 3),
            "fair_shares": self.several(lambda: self.fair_share(self.choice(cover)), 2),
        }

    def chance(self, probability):
        return self.random() < probability

    def some(self, items):
        return self.sample(items, self.randint(1, len(items)))

    def several(self, draw, most):
        return [draw() for _ in range(self.randint(0, most))]

    def perhaps(self, probability, **keys):
        """Each of the keys, with that probability."""
        return {key: value for key, value in keys.items() if self.chance(probability)}

    def weight(self):
        return self.choice([1, 1, 1e9] if self.has_huge_weights else [0.05, 1, 2.5, 3, 10, 100])

    def line(self, days):
        return [self.choice(self.shift_ids) if self.chance(0.55) else None for _ in range(days)]

    def date(self, day):
        return str(self.start + datetime.timedelta(day)) if self.start else day

    def weekday(self):
        return WEEKDAYS[(self.first_weekday + self.randrange(self.days)) % 7]

    def fixed_dates(self):
        first = self.randrange(self.days)
        last = min(first + self.randint(0, 2), self.days - 1)
        return self.date(first) if first == last else f"{self.date(first)}..{self.date(last)}"

    def dates(self):
        named = ["weekdays", "weekends", "feasts", "busy", self.weekday()]
        return self.sample([*named, self.fixed_dates()], self.randint(1, 2))

    def people(self):
        return self.sample([*self.person_ids, "senior", "pair", "team"], self.randint(1, 2))

    def working_shifts(self):
        return self.choice([*self.shift_ids, self.some(self.shift_ids), "heavy", "work"])

    def shifts(self):
        others = ["off", "off", "any", "light", "not off", f"not {self.choice(self.shift_ids)}"]
        return self.choice(others) if self.chance(0.35) else self.working_shifts()

    def shift(self, name):
        start, end = self.choice(TIMES[name])
        times = {"start": start, "end": end} if self.chance(0.85) else {}
        minutes = {"minutes": self.choice([445, "7:25", 480, "7.5 h", 601])}
        return (
            {"id": name}
            | times
            | (minutes if not times or self.chance(0.3) else {})
            | self.perhaps(0.25, not_followed_by=self.working_shifts(), pay_factor=1.25)
        )

    def person(self, name):
        half = self.days * SHIFT_MINUTES // 2
        contract = {"contract_minutes": self.choice([half, half // 2, 2225])}
        contract |= self.perhaps(0.4, overtime_pay=self.choice([7, 12.5]))
        return (
            {"id": name, "skills": ["senior"] if name == "A" or self.chance(0.4) else []}
            | (contract if self.chance(0.7) else {})
            | self.perhaps(0.5, previous=self.line(self.randint(1, 5)))
            | self.perhaps(
                0.22,
                shifts=self.some(self.shift_ids),
                max_shifts={self.choice([*self.shift_ids, "heavy"]): self.randint(1, 4)},
                min_minutes=self.randint(1, half * 2 // 3),
                max_minutes=self.randint(half, 2 * half),
                hourly_pay=self.choice([0.5, 1, 20.1]),
                min_run=self.randint(1, 3),
                max_run=self.randint(2, 5),
                min_days_off=self.randint(1, 3),
                max_weekends=self.randint(0, 1),
            )
        )

    def cover(self):
        preferred = self.randint(1, 2)
        hard = self.perhaps(0.1, minimum=1, maximum=preferred + self.randint(0, 1))
        return (
            {"shift": self.working_shifts()}
            | hard
            | ({"preferred": preferred} if not hard or self.chance(0.6) else {})
            | self.perhaps(0.5, dates=self.dates())
            | self.perhaps(0.3, skill="senior")
            | self.perhaps(0.5, under_weight=self.weight(), over_weight=self.weight())
        )

    def leave(self):
        record = {"person": self.choice(self.person_ids), "dates": self.fixed_dates()}
        return record | self.perhaps(0.6, minutes=self.choice([445, 1200]))

    def request(self):
        record = {"person": self.choice(self.person_ids), "dates": self.dates()}
        options = {"shift": self.shifts(), "wanted": self.chance(0.4), "weight": self.weight()}
        return record | self.perhaps(0.7, **options)

    def pins(self, staff, away):
        """One at most for each person, and none with leave, so that none is contradicted."""
        return [
            {
                "person": person["id"],
                "dates": self.date(self.randrange(self.days)),
                "shift": self.some(["off", *person.get("shifts", self.shift_ids)])[:2],
            }
            for person in staff
            if person["id"] not in away and self.chance(0.25)
        ]

    def steps(self, least, most):
        return [
            self.choice(["leave", "not leave"]) if self.chance(0.1) else self.shifts()
            for _ in range(self.randint(least, most))
        ]

    def pattern(self):
        record = self.perhaps(0.4, people=self.people(), dates=self.dates())
        record |= self.perhaps(0.75, weight=self.weight())
        if self.chance(0.35):
            return record | {"sequence": self.steps(1, 2), "then": self.steps(1, 2)}
        prefer = "weight" in record and self.chance(0.4)
        return record | {"sequence": self.steps(2, 4), "prefer": prefer}

    def count(self):
        unit = self.choice(["shifts", "shifts", "shifts", "minutes", "minutes", "weekends"])
        record = {"unit": unit} | self.perhaps(0.5, people=self.people())
        if unit != "weekends":
            window = {"window": self.randint(2, 7)}
            record |= self.choice([{}, {"per": "week"}, {"per": "day"}, window])
            shifts = self.working_shifts() if unit == "minutes" else self.shifts()
            record |= self.perhaps(0.35, dates=self.dates(), shifts=shifts, together=True)
        is_short = unit == "weekends" or record.get("per") == "day"
        size = (1 if is_short else 3) * (SHIFT_MINUTES if unit == "minutes" else 1)
        low, high = sorted(self.randint(0, size) for _ in range(2))
        limits = [{"maximum": high}, {"minimum": low}, {"minimum": low, "maximum": high}]
        if self.chance(0.22):
            return record | self.choice([*limits, {"maximum": size}, {"maximum": size}])
        weight = self.weight()
        # A huge weight on squared minutes would overflow the exact model's 64 bits.
        squared = self.chance(0.4) and not (unit == "minutes" and weight == 1e9)
        penalty = {"weight": weight, "squared": squared}
        return record | self.choice([*limits, {"target": high}]) | penalty

    def fair_share(self, cover):
        """Without a total, it takes in shifts and dates that this cover asks for."""
        record = self.perhaps(0.45, people=self.people(), weight=self.weight())
        if "preferred" in cover and self.chance(0.6):
            dates = cover.get("dates")
            return record | self.perhaps(0.5, shifts=cover["shift"], dates=dates)
        record |= self.perhaps(0.5, shifts=self.working_shifts(), dates=self.dates())
        return record | {"total": self.randint(0, self.days)}

    def replanning(self):
        listed = self.person_ids if self.chance(0.7) else self.person_ids[:-1]
        published = {name: self.line(self.days) for name in listed}
        options = {"frozen_before": self.date(self.randint(0, 3)), "change_cost": self.weight()}
        return {"published": published} | self.perhaps(0.7, **options)
