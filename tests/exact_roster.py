"""A CP-SAT model of docs/rosters.md: a second reading, which shares only the records.

A literal is a Boolean variable, its negation, or a plain `bool` where the ward settles it.
Days before the period have negative numbers.
"""

import datetime
import math
import time
from collections import defaultdict
from fractions import Fraction
from itertools import product

from ortools.sat.python import cp_model

OFF = None
LEAVE = object()  # a day off that is a day of leave; only patterns tell the two apart
DAY_MINUTES = 24 * 60
SATURDAY = 5
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
MOST_CHORDS = 64  # a square with a longer range, as of minutes, is a product as well
STARTING_SHARE = 0.5  # of a time limit: the most that is spent on finding a first roster
FOUND = ("optimal", "feasible")
STATUSES = {
    cp_model.OPTIMAL: "optimal",
    cp_model.FEASIBLE: "feasible",
    cp_model.INFEASIBLE: "infeasible",
    cp_model.UNKNOWN: "none-found",
}


def solve_exactly(ward, seconds=None, workers=1):
    """The status, the cost and the roster. The last two are None where no roster was found."""
    return RosterModel(ward).solve(seconds, workers)


def exact(number):
    """The decimal that was written, where a float is only close to it."""
    return Fraction(str(number))


def negated(literal):
    return not literal if isinstance(literal, bool) else ~literal


class Glossary:
    """What a ward's names stand for."""

    def __init__(self, ward):
        self.ward = ward
        self.first_weekday = ward.start.weekday() if ward.start else 0
        self.known_days = range(-max(len(person.previous) for person in ward.staff), ward.days)
        self.working = frozenset(shift.id for shift in ward.shifts)
        self.anything = self.working | {OFF, LEAVE}

    def people(self, names):
        return [
            person
            for person in self.ward.staff
            if names is None or any(self._is_called(person, name) for name in names)
        ]

    def _is_called(self, person, name):
        members = self.ward.people_groups.get(name, [])
        in_group = any(self._is_called(person, member) for member in members)
        return in_group or name == person.id or name in person.skills

    def shifts(self, names):
        if names is None:
            return self.working
        return frozenset().union(*map(self._shifts_called, names))

    def _shifts_called(self, name):
        if name in self.working:
            return {name}
        if name in self.ward.shift_groups:
            return self.shifts(self.ward.shift_groups[name])
        if name.startswith("not "):
            return self.anything - self._shifts_called(name.removeprefix("not "))
        words = {"off": {OFF, LEAVE}, "leave": {LEAVE}, "work": self.working, "any": self.anything}
        return words[name]

    def dates(self, names):
        """Those in the period, in order."""
        return sorted(day for day in self.known_dates(names) if day >= 0)

    def known_dates(self, names):
        """Those in the period, or in anyone's `previous`."""
        if names is None:
            return set(self.known_days)
        return set().union(*(self._dates_called(str(name)) for name in names))

    def _dates_called(self, name):
        if name in self.ward.date_groups:
            return self.known_dates(self.ward.date_groups[name])
        weekdays = {"weekdays": range(SATURDAY), "weekends": range(SATURDAY, 7)}
        for number, weekday in enumerate(WEEKDAYS):
            weekdays[weekday] = weekdays[weekday[:3]] = [number]
        if name in weekdays:
            return {day for day in self.known_days if self.weekday(day) in weekdays[name]}
        first, _, last = name.partition("..")
        return range(self.day(first), self.day(last or first) + 1)

    def day(self, date):
        if str(date).isdecimal():
            return int(date)
        return (datetime.date.fromisoformat(date) - self.ward.start).days

    def weekday(self, day):
        return (self.first_weekday + day) % 7


class RosterModel:
    def __init__(self, ward):
        self.ward, self.names, self.model = ward, Glossary(ward), cp_model.CpModel()
        self.period = range(ward.days)
        self.first_open = 0 if ward.frozen_before is None else self.names.day(ward.frozen_before)
        self.minutes = {shift.id: shift.worked for shift in ward.shifts}
        self.credit = defaultdict(dict)  # by person, then by day of leave
        self.cells = {}  # by person and day: a literal for each shift that is possible, and OFF
        self.unions = {}  # the literals that `has` made
        self.costs = []  # pairs of an exact price and a whole quantity
        self._add_cells()
        self._add_rest()
        for person in ward.staff:
            self._add_runs(person)
            self._add_contract(person)
        for add, records in [
            (self._add_cover, ward.cover),
            (self._add_request, ward.requests),
            (self._add_pattern, ward.patterns),
            (self._add_count, ward.counts),
            (self._add_fair_share, ward.fair_shares),
        ]:
            for record in records:
                add(record)
        self._add_changes()
        self._add_objective()

    def solve(self, seconds=None, workers=1):
        model = self.model
        if seconds is not None:
            began = time.perf_counter()
            model = self._with_a_start(seconds * STARTING_SHARE, workers)
            seconds = max(seconds - (time.perf_counter() - began), 0)
        status, solver = run(model, seconds, workers)
        if status not in FOUND:
            return status, None, None
        roster = self._roster(solver)
        # Penalties are bounded only from below, so a search cut short may overstate them.
        cost = self._cost(solver) if status == "optimal" else self.cost_of(roster)
        return status, cost, roster

    def cost_of(self, roster):
        """None if the roster breaks a hard rule."""
        status, solver = run(self._fixed_at(roster))
        return self._cost(solver) if status == "optimal" else None

    def _with_a_start(self, seconds, workers):
        """The model, hinted with any feasible roster that is found in time, whatever its cost.

        With few workers, CP-SAT's default mix is slow to find a month's first roster, and its
        neighbourhood searches are idle until then. Its local search does better from nothing,
        and its tree search from a published roster.
        """
        model = self.model.clone()
        model.clear_objective()
        status, solver = run(model, seconds, workers, use_ls_only=not self.ward.published)
        if status not in FOUND:
            return self.model
        _, solver = run(self._fixed_at(self._roster(solver)))
        model = self.model.clone()
        model.clear_hints()
        for index, value in enumerate(solver.response_proto.solution):
            model.add_hint(model.get_int_var_from_proto_index(index), value)
        return model

    def _fixed_at(self, roster):
        model = self.model.clone()
        model.clear_hints()
        model.add_bool_and(
            [cell.get(roster[name][day], False) for (name, day), cell in self.cells.items()]
        )
        return model

    def _roster(self, solver):
        roster = {person.id: [] for person in self.ward.staff}
        for (name, _), cell in self.cells.items():
            roster[name] += [shift for shift, on in cell.items() if solver.boolean_value(on)]
        return roster

    def _cost(self, solver):
        return float(sum(price * solver.value(quantity) for price, quantity in self.costs))

    # Cells

    def _add_cells(self):
        pinned = {}
        for pin in self.ward.pins:
            shifts = self.names.shifts(pin.shift)
            for day in self.names.dates(pin.dates):
                pinned[pin.person, day] = pinned.get((pin.person, day), shifts) & shifts
        for leave in self.ward.leave:
            credit = self.credit[leave.person]
            for day in self.names.dates(leave.dates):
                credit[day] = max(credit.get(day, 0), leave.minutes)
                pinned[leave.person, day] = {OFF}
        for person, day in product(self.ward.staff, self.period):
            possible = self._possible(person, day, pinned.get((person.id, day)))
            choices = [shift for shift in (OFF, *self.minutes) if shift in possible]
            cell = {shift: len(choices) == 1 or self.model.new_bool_var("") for shift in choices}
            self.model.add_exactly_one(cell.values())
            self.cells[person.id, day] = cell

    def _possible(self, person, day, pinned):
        if day >= self.first_open:
            allowed = self.names.shifts(person.shifts) | {OFF}
            return allowed if pinned is None else allowed & pinned
        line = self.ward.published.get(person.id)
        return {line[day] if line else OFF} if pinned is None else pinned

    def has(self, person, day, shifts):
        """A literal for the person having one of the shifts. On an unknown day, they have none."""
        if day < 0:
            return -day <= len(person.previous) and person.previous[day] in shifts
        if day in self.credit[person.id]:
            return LEAVE in shifts
        cell = self.cells[person.id, day]
        inside = tuple(shift for shift in cell if shift in shifts)
        outside = [shift for shift in cell if shift not in shifts]
        if not (inside and outside):
            return bool(inside)
        if len(inside) == 1:
            return cell[inside[0]]
        if len(outside) == 1:
            return ~cell[outside[0]]
        if (person.id, day, inside) not in self.unions:
            union = self.unions[person.id, day, inside] = self.model.new_bool_var("")
            self.model.add_exactly_one([~union, *(cell[shift] for shift in inside)])
            self.model.add_exactly_one([union, *(cell[shift] for shift in outside)])
        return self.unions[person.id, day, inside]

    def _add_changes(self):
        for person in self.ward.staff:
            for day, published in enumerate(self.ward.published.get(person.id, [])):
                cell = self.cells[person.id, day]
                self._charge(self.ward.change_cost, negated(cell.get(published, False)))
                if published in cell and len(cell) > 1:
                    for shift, literal in cell.items():
                        self.model.add_hint(literal, shift == published)

    # Sequences

    def _occurrences(self, person, steps, dates=None):
        """The last day and the literals of each occurrence that could end in the period."""
        for last in self.period:
            first = last + 1 - len(steps)
            if dates is None or first in dates:
                literals = [self.has(person, day, step) for day, step in enumerate(steps, first)]
                if not any(literal is False for literal in literals):
                    yield last, [literal for literal in literals if literal is not True]

    def _forbid(self, person, steps, dates=None):
        for last, literals in self._occurrences(person, steps, dates):
            begun = self.first_open > 0 and last + 1 - len(steps) < self.first_open
            if last >= self.first_open and not (begun and last in self.credit[person.id]):
                self.model.add_bool_or([~literal for literal in literals])

    def _add_rest(self):
        rest = 60 * exact(self.ward.min_rest_hours)
        for gap in range(1, math.ceil(rest / DAY_MINUTES) + 2):
            leaders = defaultdict(set)  # shifts with the same barred followers share a clause
            for shift in self.ward.shifts:
                barred = self.names.shifts(shift.not_followed_by if gap == 1 else []) | {
                    later.id
                    for later in self.ward.shifts
                    if shift.span and later.span
                    if gap * DAY_MINUTES + later.span[0] - shift.span[1] < rest
                }
                if barred:
                    leaders[barred].add(shift.id)
            between = [self.names.anything] * (gap - 1)
            for person, (barred, shifts) in product(self.ward.staff, leaders.items()):
                self._forbid(person, [shifts, *between, barred])

    def _add_runs(self, person):
        work, off = self.names.working, self.names.shifts(["off"])
        if person.max_run is not None:
            self._forbid(person, [work] * (person.max_run + 1))
        for length in range(1, person.min_run or 0):
            self._forbid(person, [off, *[work] * length, off])
        for length in range(1, person.min_days_off or 0):
            self._forbid(person, [work, *[off] * length, work])

    def _add_pattern(self, pattern):
        sequence = [self.names.shifts(step) for step in pattern.sequence]
        then = [self.names.shifts(step) for step in pattern.then]
        # An occurrence ends on the first day that departs from `then`.
        departures = [
            [*sequence, *then[:kept], self.names.anything - then[kept]] for kept in range(len(then))
        ]
        dates = self.names.known_dates(pattern.dates)
        for person, steps in product(self.names.people(pattern.people), departures or [sequence]):
            if pattern.weight is None:
                self._forbid(person, steps, dates)
                continue
            for _, literals in self._occurrences(person, steps, dates):
                weight = -pattern.weight if pattern.prefer else pattern.weight
                self._charge(weight, self._all_of(literals))

    def _all_of(self, literals):
        if len(literals) <= 1:
            return literals[0] if literals else True
        conjunction = self.model.new_bool_var("")
        self.model.add_bool_and(literals).only_enforce_if(conjunction)
        self.model.add_bool_or([conjunction, *(~literal for literal in literals)])
        return conjunction

    # Sums

    def _shifts_worked(self, people, days, shifts):
        return Sum([[(1, self.has(person, day, shifts))] for person in people for day in days])

    def _minutes_worked(self, people, days, shifts):
        lengths = defaultdict(set)
        for shift, minutes in self.minutes.items():
            if shift in shifts:
                lengths[minutes].add(shift)
        return Sum(
            [
                [(minutes, self.has(person, day, alike)) for minutes, alike in lengths.items()]
                for person, day in product(people, days)
            ]
        )

    def _weekends_worked(self, person):
        days_off = defaultdict(list)
        for day in self.period:
            if self.names.weekday(day) >= SATURDAY:
                monday = day - self.names.weekday(day)
                days_off[monday].append(negated(self.has(person, day, self.names.working)))
        worked = [
            any(off is False for off in weekend)
            or negated(self._all_of([off for off in weekend if off is not True]))
            for weekend in days_off.values()
        ]
        return Sum([[(1, literal)] for literal in worked])

    def _require(self, total, low, high, last_day):
        if last_day >= self.first_open:
            if low is not None:
                self.model.add(total.expression >= low)
            if high is not None:
                self.model.add(total.expression <= high)

    def _penalise(self, total, low, high, weight, squared=False):
        beyond = []  # by how much the sum passes a limit, and the most that this can be
        if low is not None and low > total.least:
            beyond.append((low - total.expression, low - total.least))
        if high is not None and high < total.most:
            beyond.append((total.expression - high, total.most - high))
        for amount, most in beyond if weight else []:
            distance = self.model.new_int_var(0, most, "")
            self.model.add(distance >= amount)
            self._charge(weight, self._square(distance, most) if squared else distance)

    def _square(self, distance, most):
        """The chords between neighbouring whole numbers are the convex hull of the square."""
        square = self.model.new_int_var(0, most**2, "")
        for at in range(0, most, math.ceil(most / MOST_CHORDS)):
            self.model.add(square >= (2 * at + 1) * distance - at * (at + 1))
        if most > MOST_CHORDS:
            self.model.add_multiplication_equality(square, [distance, distance])
        return square

    def _add_contract(self, person):
        last_day, credit = self.period[-1], sum(self.credit[person.id].values())
        worked = self._minutes_worked([person], self.period, self.names.working)
        least, most, contract = (
            None if minutes is None else max(minutes - credit, 0)
            for minutes in (person.min_minutes, person.max_minutes, person.contract_minutes)
        )
        self._require(worked, least, most, last_day)
        self._penalise(worked, None, contract, exact(person.overtime_pay) / 60)
        for shift in self.ward.shifts:
            pay = exact(person.hourly_pay) * exact(shift.pay_factor) * shift.worked / 60
            self._charge(pay, self._shifts_worked([person], self.period, {shift.id}).expression)
        for name, limit in person.max_shifts.items():
            total = self._shifts_worked([person], self.period, self.names.shifts([name]))
            self._require(total, None, limit, last_day)
        if person.max_weekends is not None:
            self._require(self._weekends_worked(person), None, person.max_weekends, last_day)

    def _add_cover(self, cover):
        people = [one for one in self.ward.staff if not cover.skill or cover.skill in one.skills]
        for day in self.names.dates(cover.dates):
            present = self._shifts_worked(people, [day], self.names.shifts(cover.shift))
            self._require(present, cover.minimum, cover.maximum, day)
            self._penalise(present, cover.preferred, None, cover.under_weight)
            self._penalise(present, None, cover.preferred, cover.over_weight)

    def _add_request(self, request):
        person = next(person for person in self.ward.staff if person.id == request.person)
        for day in self.names.dates(request.dates):
            given = self.has(person, day, self.names.shifts(request.shift))
            self._charge(request.weight, negated(given) if request.wanted else given)

    def _add_count(self, count):
        people, dates = self.names.people(count.people), self.names.known_dates(count.dates)
        teams = [people] if count.together else [[person] for person in people]
        for team, span in product(teams, self._spans(count)):
            days = [day for day in span if day >= 0 and day in dates]
            if not days:
                continue
            low, high = (
                (count.minimum, count.maximum) if count.target is None else [count.target] * 2
            )
            if span[0] < 0 or span[-1] >= self.ward.days:
                used = self._counted(count, team, [day for day in span if day < 0 and day in dates])
                low, high = None, None if high is None else max(high - used.least, 0)
            total = self._counted(count, team, days)
            if count.weight is None:
                self._require(total, low, high, days[-1])
            else:
                self._penalise(total, low, high, count.weight, count.squared)

    def _counted(self, count, team, days):
        if count.unit == "weekends":
            return self._weekends_worked(*team)
        add_up = self._minutes_worked if count.unit == "minutes" else self._shifts_worked
        return add_up(team, days, self.names.shifts(count.shifts))

    def _spans(self, count):
        days = self.ward.days
        if count.window:
            last = days - count.window
            first = min(max(self.names.known_days[0], 1 - count.window), last)
            return [range(start, start + count.window) for start in range(first, last + 1)]
        if count.per == "week":
            return [range(day, day + 7) for day in range(-self.names.first_weekday, days, 7)]
        return [[day] for day in self.period] if count.per == "day" else [self.period]

    def _add_fair_share(self, share):
        shifts, days = self.names.shifts(share.shifts), self.names.dates(share.dates)
        able = [
            person
            for person in self.ward.staff
            if shifts & (self.names.shifts(person.shifts) | {OFF})
        ]
        judged = [person for person in self.names.people(share.people) if person in able]
        sharers, total = judged, share.total
        if total is None:
            sharers, total = able, self._demand(days, shifts)
        by_contract = all(person.contract_minutes for person in sharers)
        parts = {person.id: person.contract_minutes if by_contract else 1 for person in sharers}
        for person in judged if days else []:
            due = Fraction(total * parts[person.id], sum(parts.values()))
            worked = self._shifts_worked([person], days, shifts)
            self._penalise(worked, math.floor(due), math.ceil(due), share.weight, squared=True)

    def _demand(self, days, shifts):
        largest = {day: defaultdict(int) for day in days}  # by the shifts that a record names
        for cover in self.ward.cover:
            named = self.names.shifts(cover.shift)
            asked = (cover.minimum or 0) if cover.preferred is None else cover.preferred
            for day in self.names.dates(cover.dates):
                if day in largest and named <= shifts:
                    largest[day][named] = max(largest[day][named], asked)
        return sum(
            max([sum(asked for named, asked in asks.items() if len(named) == 1), *asks.values()])
            for asks in largest.values()
        )

    # The objective

    def _charge(self, price, quantity):
        if price:
            self.costs.append((exact(price), 1 * quantity))

    def _add_objective(self):
        scale = math.lcm(*(price.denominator for price, _ in self.costs))
        self.model.minimize(
            cp_model.LinearExpr.sum([int(price * scale) * amount for price, amount in self.costs])
        )


class Sum:
    """A total and its range, from groups of (amount, literal). At most one in a group holds."""

    def __init__(self, groups):
        terms = [term for group in groups for term in group if term[1] is not False]
        self.expression = cp_model.LinearExpr.sum([amount * literal for amount, literal in terms])
        self.least = sum(amount for amount, literal in terms if literal is True)
        self.most = sum(
            max((amount for amount, literal in group if literal is not False), default=0)
            for group in groups
        )


def run(model, seconds=None, workers=1, use_ls_only=False):
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = workers
    solver.parameters.use_ls_only = use_ls_only
    solver.parameters.absolute_gap_limit = 0  # which compares floats, too coarse for 1 beside 1e9
    if seconds is not None:
        solver.parameters.max_time_in_seconds = seconds
    status = solver.solve(model)
    if status == cp_model.MODEL_INVALID:
        raise ValueError(f"CP-SAT refused the model: {solver.solution_info()}")
    return STATUSES[status], solver
