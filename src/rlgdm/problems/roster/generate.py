"""Random wards. Each is built around a hidden legal roster, so that one always exists."""

import datetime
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlgdm.arrays import Ints
from rlgdm.errors import InputError

from .data import MOST_STAFF, Ward

HISTORY = 7  # days of the previous period
REST_HOURS = 11
CREDIT = 445  # minutes, for a day of planned leave
Row = dict[str, Any]


@dataclass(frozen=True)
class Shape:
    staff: int
    days: int = 28
    shifts: int = 4
    realistic: bool = False  # every named rule and ten weighted patterns, or just the benchmarks'
    replanning: bool = False

    @classmethod
    def random(cls, staff: int, generator: np.random.Generator) -> Shape:
        """From 2 to 52 weeks, and 1 to 32 shifts. Larger wards tend to have more of both."""
        weeks, shifts = np.exp(
            generator.uniform(0, np.log([min(staff / 6, 26), min(staff / 4, 32)]))
        )
        realistic = generator.random() < 0.4
        replanning = realistic and generator.random() < 0.3
        return cls(staff, 7 * round(2 * weeks), round(shifts), realistic, replanning)


class _Draft:
    """The rules of the benchmarks. Columns of `roster` start HISTORY days before the period."""

    def __init__(self, shape: Shape, generator: np.random.Generator) -> None:
        self.shape, self.random = shape, generator
        self.first_weekday = int(generator.integers(7)) if shape.realistic else 0
        self.weekend = (np.arange(-HISTORY, shape.days) + self.first_weekday) % 7 >= 5
        # Start times rise with the index, so any shift may be followed by a later one.
        self.starts = np.sort(np.resize([7, 14, 22, 9, 6, 15, 20, 12], shape.shifts)) * 60
        lengths = [445, 480, 450, 500] if shape.realistic else [480, 480, 480, 600, 720]
        kinds = len(lengths) if shape.realistic or generator.random() < 0.5 else 1
        self.minutes = np.r_[0, generator.choice(lengths[:kinds], shape.shifts)]
        self.minutes[1] = lengths[0]
        self.names = [None, *self._shift_names()]
        self.roster = np.zeros((shape.staff, HISTORY + shape.days), np.int64)
        self.leave: list[Row] = []
        self.staff = [self._person(index) for index in range(shape.staff)]

    def _shift_names(self) -> list[str]:
        letters = ["EDLN"[np.searchsorted([8, 13, 19], start / 60)] for start in self.starts]
        return [
            letter + str(letters[: index + 1].count(letter)) * (letters.count(letter) > 1)
            for index, letter in enumerate(letters)
        ]

    def date(self, day: int) -> int | str:
        return int(day)

    def _add_leave(self, index: int, days: range, credit: int) -> None:
        dates = [*map(self.date, days)]
        self.leave.append({"person": f"P{index + 1}", "dates": dates, "minutes": credit})

    def _person(self, index: int) -> Row:
        random, name, shifts = self.random, f"P{index + 1}", np.arange(1, self.shape.shifts + 1)
        own = shifts[(random.random(len(shifts)) < 0.7) | (shifts == 1 + index % len(shifts))]
        shortest = random.choice([1, 2, 2, 2 + self.shape.realistic])
        runs = int(shortest), int(random.choice([4, 5, 5, 6]))
        rest, part_time = int(random.choice([2, 2, 2, 3])), random.random() < 0.2
        weeks = (np.arange(len(self.weekend)) + self.first_weekday) // 7
        blocked = self.weekend & (random.random(weeks.max() + 1) < 0.4)[weeks]
        for _ in range(max(self.shape.days // 28, 1)):
            first = int(random.integers(self.shape.days))
            days = range(first, min(first + int(random.integers(1, 5)), self.shape.days))
            blocked[HISTORY + days.start : HISTORY + days.stop] = True
            self._add_leave(index, days, CREDIT * self.shape.realistic)
        day, line = int(random.integers(4)), self.roster[index]
        while day < len(line):
            room = int(np.r_[blocked[day : day + runs[1]], True].argmax())
            if room >= runs[0]:
                length = max(room - int(random.integers(2 + 2 * part_time)), runs[0])
                line[day : day + length] = np.sort(random.choice(own, 2)[np.arange(length) // 4])
                day += length + rest - 1 + part_time * int(random.integers(4))
            day += 1
        limits = {"min_run": runs[0], "max_run": runs[1], "min_days_off": rest}
        return {"id": name, "shifts": [self.names[shift] for shift in own], **limits}

    @property
    def period(self) -> Ints:
        return self.roster[:, HISTORY:]

    def limits(self, index: int) -> Row:
        line, person, random = self.period[index], self.staff[index], self.random
        total, worked = int(self.minutes[line].sum()), np.flatnonzero(line * self.weekend[HISTORY:])
        capped = [name for name in person["shifts"][1:] if random.random() < 0.4]
        counts = dict(zip(self.names, np.bincount(line, minlength=len(self.names)), strict=True))
        return {
            "max_shifts": {name: max(int(counts[name]), len(line) // 7) for name in capped},
            "min_minutes": max(total - 120 * int(random.integers(8)), 0),
            "max_minutes": total + 120 * int(random.integers(2, 8)),
            "max_weekends": len(set((worked + self.first_weekday) // 7)),
        }

    def shifts(self) -> list[Row]:
        earliest = self.starts + self.minutes[1:] + 60 * (REST_HOURS - 24)
        return [
            {
                "id": self.names[index + 1],
                "minutes": int(self.minutes[index + 1]),
                "not_followed_by": [
                    self.names[other + 1] for other in np.flatnonzero(self.starts < earliest[index])
                ],
            }
            for index in range(self.shape.shifts)
        ]

    def cover(self) -> list[Row]:
        rows, weekend, load = [], self.weekend[HISTORY:], self.random.uniform(0.95, 1.1)
        for shift in range(1, len(self.names)):
            worked = (self.period == shift).sum(0)
            for day, is_weekend in enumerate(weekend):
                usual = load * (0.7 * worked[weekend == is_weekend].mean() + 0.3 * worked.mean())
                wanted = max(round(usual + self.random.normal() * 0.5 * usual**0.5), 0)
                rows.append({"shift": self.names[shift], "dates": self.date(day)})
                rows[-1] |= {"preferred": wanted} | self.cover_terms(
                    wanted, int(worked[day]), is_weekend
                )
        return rows

    def cover_terms(self, wanted: int, worked: int, weekend: bool) -> Row:
        return {}

    def requests(self) -> list[Row]:
        rows, random = [], self.random
        for person in self.staff:
            for first in random.integers(self.shape.days, size=max(self.shape.days // 12, 1)):
                days = range(first, min(first + random.integers(1, 5), self.shape.days))
                shifts = person["shifts"] + ["off"] * self.shape.realistic
                rows.append({"person": person["id"], "dates": [*map(self.date, days)]})
                rows[-1] |= {"shift": str(random.choice(shifts)), "wanted": random.random() < 0.7}
                rows[-1] |= {"weight": int(random.integers(1, 4)) * (1 + 2 * self.shape.realistic)}
        return rows

    def document(self) -> Row:
        return {
            "days": self.shape.days,
            "shifts": self.shifts(),
            "staff": [person | self.limits(index) for index, person in enumerate(self.staff)],
            "cover": self.cover(),
            "leave": self.leave,
            "requests": self.requests(),
        }


PATTERNS: list[Row] = [
    {"id": "lone working day", "sequence": ["off", "work", "off"], "weight": 8},
    {"id": "fifth day in a row", "sequence": ["work"] * 5, "weight": 4},
    {"id": "fourth night in a row", "sequence": ["nights"] * 4, "weight": 15},
    {"id": "lone night", "sequence": ["not nights", "nights", "not nights"], "weight": 10},
    {"id": "night before leave", "sequence": ["nights", "leave"], "weight": 25},
    {"id": "early into night", "sequence": ["earlies", "nights"], "weight": 8},
    {"id": "half a weekend", "sequence": ["work", "off"], "dates": "Sat", "weight": 18},
    {"id": "Friday night", "sequence": ["nights", "off", "off"], "dates": "Fri", "weight": 9},
    {"id": "rest after nights", "sequence": ["nights", "off"], "then": ["off"] * 2, "weight": 5},
    {"id": "long weekend", "sequence": ["off"] * 3, "dates": "Fri", "weight": 3, "prefer": True},
]


class _RealisticDraft(_Draft):
    """Every named rule as well, and a ward's own patterns and counts."""

    def date(self, day: int) -> str:
        return str(datetime.date(2027, 3, 1) + datetime.timedelta(self.first_weekday + int(day)))

    def _line(self, shifts: Ints) -> list[str | None]:
        return [self.names[shift] for shift in shifts]

    def shifts(self) -> list[Row]:
        def clock(minute: int) -> str:
            return f"{minute // 60 % 24:02}:{minute % 60:02}"

        return [
            {"id": name, "start": clock(start), "end": clock(start + minutes)}
            | {"pay_factor": 1.25 if start >= 19 * 60 else 1}
            for name, start, minutes in zip(
                self.names[1:], self.starts, self.minutes[1:], strict=True
            )
        ]

    def limits(self, index: int) -> Row:
        limits, senior = super().limits(index), index % 4 == 0
        own = (row for row in self.leave if row["person"] == f"P{index + 1}")
        credit = CREDIT * len({date for row in own if row["minutes"] for date in row["dates"]})
        limits |= {key: limits[key] + credit for key in ("min_minutes", "max_minutes")}
        return limits | {
            "skills": ["senior"] * senior,
            "contract_minutes": max(limits["min_minutes"] // 445, 1) * 445,
            "hourly_pay": 2 if senior else float(self.random.choice([0.8, 1.3])),
            "overtime_pay": 4 * (index % 3 != 1),
            "previous": self._line(self.roster[index, :HISTORY]),
        }

    def cover_terms(self, wanted: int, worked: int, weekend: bool) -> Row:
        return {"minimum": min(wanted, worked), "under_weight": 20 if weekend else 100}

    def _replanning(self) -> Row:
        """Some people fall sick for a whole run of work, so the hidden roster stays legal."""
        published = {p["id"]: self._line(x) for p, x in zip(self.staff, self.period, strict=True)}
        frozen = max(self.shape.days // 28, 1)
        for index in self.random.permutation(self.shape.staff)[: self.shape.staff // 12 + 1]:
            line = self.period[index]
            for first in frozen + 1 + np.flatnonzero(np.diff(line[frozen:].clip(max=1)) > 0)[:1]:
                days = range(first, first + np.r_[line[first:], 0].argmin())
                line[days] = 0
                self._add_leave(index, days, 0)
        return {"published": published, "frozen_before": self.date(frozen), "change_cost": 2}

    def document(self) -> Row:
        replanning = self._replanning() if self.shape.replanning else {}
        document, random, days = super().document(), self.random, self.shape.days
        for shift, name in enumerate(self.names[1:], 1):
            covered = np.flatnonzero((self.period[::4] == shift).any(0))
            seniors = {
                "skill": "senior",
                "minimum": 1,
                "dates": [*map(self.date, covered.tolist())],
            }
            document["cover"].append({"shift": name, **seniors})
        cells = enumerate(random.integers(days, size=self.shape.staff))
        pins = [
            {"person": f"P{person + 1}", "dates": self.date(day), "shift": self.names[shift]}
            for person, day in cells
            if (shift := self.period[person, day]) and person % 3 == 0
        ]
        late = self.starts >= min(19 * 60, self.starts[-1])
        groups = {"nights": late, "earlies": self.starts <= max(8 * 60, self.starts[0])}
        pairs = [[f"P{first}", f"P{first + 1}"] for first in range(2, self.shape.staff, 4)]
        apart = {"id": "kept apart", "per": "day", "together": True, "maximum": 1, "weight": 20}
        counts = [
            {
                "id": "weekly hours",
                "unit": "minutes",
                "per": "week",
                "maximum": 2250,
                "weight": 0.05,
            },
            *(apart | {"people": pair, "shifts": "earlies"} for pair in pairs),
        ]
        shares = {"nights": {"shifts": "nights"}, "weekends": {"dates": "weekends"}}
        totals = {"nights": np.r_[False, late][self.period], "weekends": self.period > 0}
        totals["weekends"] &= self.weekend[HISTORY:]
        return (document | replanning) | {
            "start": self.date(0),
            "min_rest_hours": REST_HOURS,
            "shift_groups": {k: self._line(np.flatnonzero(v) + 1) for k, v in groups.items()},
            "pins": pins,
            "patterns": PATTERNS,
            "counts": counts,
            "fair_shares": [
                {"id": name, **cells, "total": int(totals[name].sum()), "weight": 3}
                for name, cells in shares.items()
            ],
        }


def generate(shape: Shape, generator: np.random.Generator) -> Ward:
    draft = (_RealisticDraft if shape.realistic else _Draft)(shape, generator)
    return Ward.from_dict(draft.document())


def example(size: int, seed: int) -> Ward:
    if not 1 <= size <= MOST_STAFF:
        raise InputError(f"the size must be from 1 to {MOST_STAFF:,} staff")
    return generate(Shape(size, shifts=3, realistic=True), np.random.default_rng(seed))
