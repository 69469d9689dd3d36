"""Exam timetabling with rooms and invigilators, composed from the shipped level types.

Each exam takes a slot (a colouring). In each slot, each exam takes a room and an invigilator
(two assignments). Run it as `python examples/exam_timetabling.py [report.html]`.
"""

import sys
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from random import Random

import rlgdm
from rlgdm.compose import Assignment, Colouring, Each, Stack

DAYS, HOURS = ("Mon", "Tue", "Wed", "Thu", "Fri"), ("09:00", "13:00", "16:00")
SLOTS = [f"{day} {hour}" for day in DAYS for hour in HOURS]
NEARNESS = {1: 8, 2: 4, 3: 2, 4: 1}  # a student's cost for two exams so many slots apart
EMPTY_SEAT = 0.5


@dataclass(frozen=True)
class Term:
    entrants: dict  # by exam
    shared: dict  # the students who sit both of a pair of exams
    possible: dict  # the slots in which each exam's lecturer can come
    seats: dict  # by room
    away: dict  # the slots that each invigilator cannot do
    most_duties: int  # for one invigilator


def timetabling(term):
    def nearness(one, other):
        return NEARNESS.get(abs(SLOTS.index(one) - SLOTS.index(other)), 0)

    def holds(exam, room):
        return term.entrants[exam] <= term.seats[room]

    def empty_seats(exam, room):
        return EMPTY_SEAT * (term.seats[room] - term.entrants[exam])

    def rooms(slot, exams):
        return Assignment(exams, term.seats, allowed=holds, price=empty_seats)

    def invigilators(slot, exams):
        return Assignment(exams, [name for name, away in term.away.items() if slot not in away])

    def overworked(plan):
        duties = Counter(name for slot in plan["invigilators"].values() for name in slot.values())
        for name, count in duties.items():
            if count > term.most_duties:
                yield f"{name} has {count} duties", count - term.most_duties

    slots = Colouring(term.entrants, SLOTS, term.shared, closeness=nearness, allowed=term.possible)
    return Stack(
        {
            "slots": slots,
            "rooms": Each("slots", rooms),
            "invigilators": Each("slots", invigilators),
        },
        rules=overworked,
    )


def generate(size=60, seed=0):
    """A term built round a hidden timetable, so that one exists."""
    random = Random(seed)
    exams, width = [f"E{number + 1}" for number in range(size)], -(-size // len(SLOTS))
    hidden = dict(zip(random.sample(exams, size), SLOTS * width, strict=False))
    entrants, shared = Counter(dict.fromkeys(exams, 0)), Counter()
    for _ in range(10 * size):  # a student's subjects are close in the list, and some are popular
        first = int(size * random.random() ** 1.5)
        drawn = [exams[(first + random.randrange(16)) % size] for _ in range(4)]
        sits = sorted({hidden[exam]: exam for exam in drawn}.values())
        entrants.update(sits)
        shared.update(combinations(sits, 2))

    sittings = [[exam for exam in exams if hidden[exam] == slot] for slot in SLOTS]
    sizes = [sorted((entrants[exam] for exam in each), reverse=True) for each in sittings]
    seats = {
        f"Room {rank + 1}": max(each[min(rank, width - 1) :][:1] for each in sizes)[0] + 2
        for rank in range(width + 1)
    }
    staff = [f"I{number + 1}" for number in range(width + 3)]
    away, turn = {name: set() for name in staff}, 0
    for slot, sitting in zip(SLOTS, sittings, strict=True):
        needed = {staff[(turn + place) % len(staff)] for place in range(len(sitting))}
        turn += len(sitting)
        for name in random.sample([name for name in staff if name not in needed], 2):
            away[name].add(slot)
    possible = {exam: {hidden[exam], *random.sample(SLOTS, 9)} for exam in exams}
    return Term(dict(entrants), dict(shared), possible, seats, away, -(-size // len(staff)) + 1)


if __name__ == "__main__":
    result = rlgdm.solve(timetabling(generate()), time_limit=5, seed=1)
    print(result.status, result.costs, *result.violations, sep="\n")
    for slot, rooms in result.plan["rooms"].items():
        staff = result.plan["invigilators"][slot]
        print(
            slot, *(f"{exam} in {room} ({staff[exam]})" for exam, room in rooms.items()), sep="  "
        )
    for path in sys.argv[1:]:
        result.write(path)
