"""One miniature ward for each rule. A line is written as text, with a dot for a day off."""

import pytest

import rlgdm
from rlgdm import InputError, RosterPlan, Ward

EARLY = {"id": "E", "start": "07:00", "end": "14:25"}  # 445 minutes
LATE = {"id": "L", "start": "14:00", "end": "22:00"}
NIGHT = {"id": "N", "start": "22:00", "end": "07:00"}
WEDNESDAY, SUNDAY = "2027-03-03", "2027-03-07"
TWO = [{"id": "A"}, {"id": "B"}]


def cells(text):
    return [None if letter == "." else letter for letter in text]


def wishes(text, person="A"):
    """Requests for this line. Each outweighs all later ones together, so one roster is best."""
    return [
        {"person": person, "dates": day, "shift": shift or "off", "weight": 2**-day}
        for day, shift in enumerate(cells(text))
    ]


def ward_of(days, **keys):
    basics = {"days": days, "shifts": [EARLY, LATE, NIGHT], "staff": [{"id": "A"}]}
    return Ward.from_dict(basics | keys)


def solved(ward):
    return rlgdm.solve(ward, steps=20, threads=1, controller="rule")


def lines(result):
    assert result.feasible, result.violations
    return ["".join(shift or "." for shift in line) for line in result.plan.roster.values()]


def granted(wish, person=None, **keys):
    """The line that A gets, who wishes for this one."""
    staff, requests = [{"id": "A"} | (person or {})], wishes(wish)
    if "start" in keys:
        first = int(keys["start"][-2:])
        requests = [ask | {"dates": f"2027-03-{first + ask['dates']:02}"} for ask in requests]
    ward = ward_of(len(wish), **{"shifts": [EARLY], "staff": staff, "requests": requests} | keys)
    return lines(solved(ward))[0]


def cost_when_pinned(*texts, **keys):
    """The cost of these lines, for A and then B."""
    pins = [
        {"person": person, "dates": day, "shift": shift or "off"}
        for person, text in zip("AB", texts, strict=False)
        for day, shift in enumerate(cells(text))
    ]
    result = solved(ward_of(len(texts[0]), **{"staff": TWO[: len(texts)], "pins": pins} | keys))
    assert lines(result) == list(texts)
    return pytest.approx(result.cost)


# Names


@pytest.mark.parametrize(
    ("dates", "line"),
    [
        ("2027-03-04", "E.EEEEE"),
        ("2027-03-04..2027-03-06", "E...EEE"),
        (["Mon", "Friday"], "EE.EE.E"),
        ("weekdays", "...EE.."),
        ("weekends", "EEE..EE"),
        ("closed", ".EEE.EE"),
    ],
)
def test_dates_are_named_singly_by_range_by_weekday_or_by_group(dates, line):
    groups = {"feasts": WEDNESDAY, "closed": ["feasts", "Sun"]}
    leave = [{"person": "A", "dates": dates}]
    assert granted("EEEEEEE", start=WEDNESDAY, date_groups=groups, leave=leave) == line


def test_without_a_start_day_zero_is_a_monday():
    assert granted("EEE", leave=[{"person": "A", "dates": "Mon"}]) == ".EE"


@pytest.mark.parametrize(
    ("shifts", "days"),
    [
        (None, 7),
        ("L", 2),
        (["E", "N"], 5),
        ("days", 3),
        ("all", 7),
        ("off", 8),
        ("work", 7),
        ("any", 15),
        ("not N", 11),
        ("not days", 12),
    ],
)
def test_shifts_are_named_singly_by_group_or_by_exclusion(shifts, days):
    groups = {"days": ["E", "L"], "all": ["days", "N"]}
    counts = [{"shifts": shifts, "maximum": 0, "weight": 1}]
    assert cost_when_pinned("ELLNNNN........", shift_groups=groups, counts=counts) == days


@pytest.mark.parametrize(("people", "days"), [(None, 3), ("A", 1), ("senior", 2), ("both", 3)])
def test_people_are_named_by_id_by_skill_or_by_group(people, days):
    keys = {
        "staff": [{"id": "A"}, {"id": "B", "skills": "senior"}],
        "people_groups": {"juniors": "A", "both": ["juniors", "senior"]},
        "counts": [{"people": people, "maximum": 0, "weight": 1}],
    }
    assert cost_when_pinned("E.", "EE", **keys) == days


# Shifts


def test_a_shift_is_not_followed_by_those_it_forbids():
    assert granted("LEE", shifts=[EARLY, LATE | {"not_followed_by": "E"}]) == "L.E"


@pytest.mark.parametrize(("end", "line"), [("07:00", "NE"), ("07:01", "N.")])
def test_shifts_may_touch_but_not_overlap(end, line):
    shifts = [EARLY, NIGHT | {"end": end, "not_followed_by": "N"}]
    assert granted("NE", shifts=shifts) == line


@pytest.mark.parametrize(("hours", "line"), [(16.5, "EEEE"), (17, "E.E."), (41, "E..E")])
def test_rest_holds_between_shifts_however_many_days_apart(hours, line):
    assert granted("EEEE", min_rest_hours=hours) == line


@pytest.mark.parametrize(
    ("changes", "minutes"),
    [({}, 540), ({"end": "22:00"}, 1440), ({"minutes": "7 h 25"}, 445), ({"pay_factor": 1.5}, 810)],
)
def test_pay_follows_a_shifts_minutes_and_its_factor(changes, minutes):
    staff = [{"id": "A", "hourly_pay": 20}]
    assert cost_when_pinned("N", shifts=[NIGHT | changes], staff=staff) == 20 * minutes / 60


# Staff


@pytest.mark.parametrize(
    ("limits", "wish", "line"),
    [
        ({"shifts": []}, "EE", ".."),
        ({"max_shifts": {"E": 2}}, "EEEE", "EE.."),
        ({"max_minutes": "14:50"}, "EEE", "EE."),
        ({"max_minutes": 889}, "EEE", "E.."),
        ({"min_minutes": 446}, "....", "..EE"),
        ({"max_run": 2}, "EEEEE", "EE.EE"),
        ({"min_run": 3}, ".E...", ".EEE."),
        ({"min_days_off": 2}, "E.EE", "E..E"),
        ({"max_weekends": 1}, "......E.....EE", "......E......."),
    ],
)
def test_a_persons_limits_outrank_their_wishes(limits, wish, line):
    assert granted(wish, limits) == line


def test_only_those_who_may_work_a_shift_cover_it():
    staff = [{"id": "A", "shifts": "E"}, {"id": "B", "shifts": "N"}]
    cover = [{"shift": "N", "preferred": 2}, {"shift": "E", "preferred": 1, "under_weight": 1}]
    assert lines(solved(ward_of(1, staff=staff, cover=cover))) == ["E", "N"]


def test_a_groups_max_shifts_is_shared_by_its_shifts():
    keys = {"shifts": [EARLY, LATE], "shift_groups": {"days": ["E", "L"]}}
    assert granted("ELL", {"max_shifts": {"days": 2}}, **keys) == "EL."


def test_the_cheaper_person_works():
    staff = [{"id": "A", "hourly_pay": 30}, {"id": "B", "hourly_pay": 20}]
    result = solved(ward_of(2, staff=staff, cover=[{"shift": "L", "minimum": 1}]))
    assert (lines(result), result.cost) == (["..", "LL"], pytest.approx(320))


def test_overtime_costs_more_pro_rata():
    staff = [{"id": "A", "hourly_pay": 10, "contract_minutes": "15.5 h", "overtime_pay": 7}]
    assert cost_when_pinned("LL", staff=staff) == 160 + 3.5


@pytest.mark.parametrize(
    ("limits", "previous", "wish", "line"),
    [
        ({"max_run": 3}, "EE", "EEE", "E.E"),
        ({"max_run": 2}, "EEEE", "EE", ".E"),
        ({"min_run": 3}, ".E", "...", "EE."),
        ({"min_days_off": 2}, "E.", "EE", ".E"),
    ],
)
def test_runs_hold_across_the_start(limits, previous, wish, line):
    assert granted(wish, limits | {"previous": cells(previous)}) == line


def test_rest_holds_across_the_start():
    assert granted("EE", {"previous": ["E"]}, min_rest_hours=17) == ".E"


@pytest.mark.parametrize(("previous", "wish"), [("", "E...E"), ("", ".EEE."), ("E", "...E")])
def test_a_run_that_touches_either_end_of_what_is_known_has_no_minimum(previous, wish):
    assert granted(wish, {"min_run": 3, "min_days_off": 3, "previous": cells(previous)}) == wish


@pytest.mark.parametrize(
    ("limits", "wish", "line"),
    [
        ({"min_minutes": 1335}, "....", "...E"),
        ({"max_minutes": 1335}, "EEEE", "..E."),
        ({"max_minutes": 100}, "EEEE", "...."),
    ],
)
def test_each_day_of_leave_is_credited_towards_the_limits_on_minutes(limits, wish, line):
    assert granted(wish, limits, leave=[{"person": "A", "dates": "0..1", "minutes": 445}]) == line


@pytest.mark.parametrize(("credit", "hours"), [(0, 0), (120, 2), (6000, 8)])
def test_the_credit_for_leave_uses_up_the_contract_but_is_never_overtime(credit, hours):
    staff = [{"id": "A", "contract_minutes": 480, "overtime_pay": 1}]
    leave = [{"person": "A", "dates": 0, "minutes": credit}]
    assert cost_when_pinned(".L", staff=staff, leave=leave) == hours


# Cover, requests and pins


@pytest.mark.parametrize(
    ("limit", "wish", "line"), [({"minimum": 1}, "...", ".E."), ({"maximum": 0}, "EEE", "E.E")]
)
def test_hard_cover_holds_on_its_dates(limit, wish, line):
    assert granted(wish, cover=[{"shift": "E", "dates": 1} | limit]) == line


@pytest.mark.parametrize(
    ("weights", "cost"), [({}, 101), ({"under_weight": 7, "over_weight": 0.05}, 7.05)]
)
def test_each_person_below_or_above_the_preferred_cover_costs_its_weight(weights, cost):
    cover = [{"shift": "E", "preferred": 1} | weights]
    assert cost_when_pinned("EE.", "E..", cover=cover) == cost


def test_cover_counts_only_those_with_the_skill_and_them_in_every_record():
    staff = [{"id": "A", "hourly_pay": 1}, {"id": "B", "hourly_pay": 2, "skills": "senior"}]
    cover = [{"shift": "L", "skill": "senior", "minimum": 1}, {"shift": ["E", "L"], "minimum": 1}]
    assert lines(solved(ward_of(1, staff=staff, cover=cover))) == [".", "L"]


@pytest.mark.parametrize(
    ("options", "cost"),
    [({}, 3), ({"shift": "N", "weight": 5}, 15), ({"shift": "E", "wanted": False}, 2)],
)
def test_a_request_costs_its_weight_on_each_date_that_it_is_not_met(options, cost):
    requests = [{"person": "A", "dates": "0..3"} | options]
    assert cost_when_pinned("EEN.", requests=requests) == cost


def test_a_pin_of_several_shifts_leaves_the_choice_between_them():
    pins = [{"person": "A", "dates": 0, "shift": ["E", "L"]}]
    assert lines(solved(ward_of(1, staff=[{"id": "A", "hourly_pay": 1}], pins=pins))) == ["E"]


def test_a_pinned_shift_counts_in_other_rules():
    pins = [{"person": "A", "dates": 2, "shift": "E"}]
    assert granted("EE.", {"max_shifts": {"E": 2}}, pins=pins) == "E.E"


def test_a_weight_of_one_still_decides_beside_a_weight_of_a_billion():
    cover = [{"shift": "E", "preferred": 2, "under_weight": 1e9}]
    requests = [{"person": "A", "dates": "0..1", "shift": "E", "wanted": False}, *wishes("..E")]
    result = solved(ward_of(3, staff=[{"id": "A", "max_run": 1}], cover=cover, requests=requests))
    assert (lines(result), result.cost) == (["E.E"], 4e9 + 2)


# Patterns


@pytest.mark.parametrize(
    ("pattern", "wish", "line"),
    [
        ({"sequence": ["off", "work", "off"]}, ".E..", ".EE."),
        ({"sequence": ["E", "any", "E"]}, "EEEE", "EE.."),
        ({"sequence": ["E", "E"], "dates": "Tue"}, "EEEE", "EE.E"),
        ({"sequence": ["E"], "then": ["off", "off"]}, "EEEE", "E..E"),
        ({"sequence": ["E"], "then": ["off", "off"]}, ".EE", ".E."),
    ],
)
def test_a_pattern_without_a_weight_is_forbidden(pattern, wish, line):
    assert granted(wish, patterns=[pattern]) == line


@pytest.mark.parametrize(
    ("pattern", "cost"),
    [
        ({"sequence": ["E", "E"]}, 30),
        ({"sequence": ["E", "E"], "people": "B"}, 10),
        ({"sequence": ["E", "E"], "prefer": True}, -30),
        ({"sequence": ["E", ["L", "off"]]}, 20),
        ({"sequence": ["E"], "then": ["E", "L"]}, 40),
    ],
)
def test_each_occurrence_of_a_pattern_costs_its_weight(pattern, cost):
    assert cost_when_pinned("EEEL", "EE..", patterns=[pattern | {"weight": 10}]) == cost


def test_a_preferred_pattern_is_sought():
    patterns = [{"sequence": ["off", "off"], "dates": "Sat", "weight": 3, "prefer": True}]
    assert granted("EEEEEEE", patterns=patterns) == "EEEEE.."


@pytest.mark.parametrize(("step", "line"), [("leave", "E...E"), ("off", "....E")])
def test_leave_is_a_day_off_but_not_every_day_off_is_leave(step, line):
    keys = {
        "leave": [{"person": "A", "dates": 3}],
        "cover": [{"shift": "E", "maximum": 0, "dates": 1}],
    }
    assert granted("EEEEE", patterns=[{"sequence": ["E", step]}], **keys) == line


@pytest.mark.parametrize(("dates", "cost"), [(None, 2), ("Sun", 1), ("Sat", 0)])
def test_a_pattern_may_begin_in_previous_if_it_ends_in_the_period(dates, cost):
    staff = [{"id": "A", "previous": ["N", "N"]}]
    patterns = [{"sequence": ["N", "N"], "dates": dates, "weight": 1}]
    assert cost_when_pinned("NN", staff=staff, patterns=patterns) == cost


# Counts


@pytest.mark.parametrize(
    ("count", "wish", "line"),
    [
        ({"maximum": 2}, "EEEE", "EE.."),
        ({"minimum": 1}, "...", "..E"),
        ({"target": 2}, "E...", "E..E"),
        ({"dates": "1..2", "maximum": 1}, "EEEE", "EE.E"),
        ({"unit": "minutes", "maximum": "15 h"}, "EEE", "EE."),
        ({"unit": "weekends", "minimum": 1}, ".......", "......E"),
        ({"per": "week", "maximum": 1}, "EEEEEEEEE", "E......E."),
        ({"per": "day", "minimum": 1}, "..", "EE"),
        ({"window": 3, "maximum": 2}, "EEEEEE", "EE.EE."),
        ({"window": 3, "minimum": 1}, "......", "..E..E"),
    ],
)
def test_a_count_without_a_weight_is_hard(count, wish, line):
    assert granted(wish, counts=[count]) == line


@pytest.mark.parametrize(
    ("count", "cost"),
    [
        ({"maximum": 1}, 3),
        ({"maximum": 1, "squared": True}, 9),
        ({"minimum": 3, "squared": True}, 4),
        ({"target": 2}, 3),
        ({"maximum": 1, "together": True}, 4),
        ({"maximum": 1, "together": True, "per": "day"}, 1),
        ({"unit": "minutes", "maximum": 1777, "squared": True}, 9),
        ({"dates": "Sun", "minimum": 1}, 0),
    ],
)
def test_each_unit_outside_a_counts_limits_costs_its_weight(count, cost):
    assert cost_when_pinned("EEEE", "E...", counts=[count | {"weight": 10}]) == 10 * cost


def test_a_week_that_reaches_outside_the_period_has_no_minimum():
    counts = [{"per": "week", "minimum": 1}]
    assert granted("." * 10, start=SUNDAY, counts=counts) == ".......E.."


@pytest.mark.parametrize(("most", "line"), [(3, "E....E"), (1, ".....E")])
def test_previous_uses_up_a_weeks_maximum_though_never_to_below_zero(most, line):
    counts = [{"per": "week", "maximum": most}]
    assert granted("EEEEEE", {"previous": cells("EEE")}, start=WEDNESDAY, counts=counts) == line


def test_windows_start_in_previous():
    assert granted("EEEE", {"previous": ["E"]}, counts=[{"window": 3, "maximum": 1}]) == "..E."


# Fair shares


@pytest.mark.parametrize(
    ("first", "second", "share", "cost"),
    [
        ({}, {}, {"total": 4}, 4 + 4),
        ({}, {}, {"total": 4, "weight": 0.5}, 4),
        ({}, {}, {"total": 5}, 1 + 4),
        ({}, {}, {"total": 2, "dates": "0..1"}, 1 + 1),
        ({}, {}, {"total": 4, "people": "A"}, 0),
        ({}, {"shifts": "E"}, {"total": 4}, 0),
        ({"contract_minutes": 900}, {"contract_minutes": 300}, {"total": 4}, 1 + 1),
        ({"contract_minutes": 900}, {}, {"total": 4}, 4 + 4),
        ({}, {}, {}, 4 + 4),
        ({}, {}, {"people": "A"}, 4),
    ],
)
def test_each_person_costs_the_square_of_their_distance_from_a_share(first, second, share, cost):
    keys = {
        "staff": [{"id": "A"} | first, {"id": "B"} | second],
        "cover": [{"shift": "N", "minimum": 1}],
        "fair_shares": [{"shifts": "N"} | share],
    }
    assert cost_when_pinned("NNNN", "....", **keys) == cost


@pytest.mark.parametrize(("either", "total"), [(2, 3), (4, 4)])
def test_the_total_to_share_is_the_most_that_the_cover_asks_for(either, total):
    asked = [("E", 1), ("E", 2), ("L", 1), (["E", "L"], either)]
    cover = [{"shift": shift, "preferred": people, "under_weight": 0} for shift, people in asked]
    assert cost_when_pinned(".", cover=cover, fair_shares=[{}]) == total**2


def test_nights_are_shared_in_proportion_to_contracts():
    staff = [{"id": "A", "contract_minutes": 2000}, {"id": "B", "contract_minutes": 1000}]
    cover = [{"shift": "N", "minimum": 1}]
    result = solved(ward_of(6, staff=staff, cover=cover, fair_shares=[{"shifts": "N"}]))
    assert [line.count("N") for line in lines(result)] == [4, 2]


# Replanning


def test_sickness_is_covered_with_the_fewest_changes_and_counts_as_one():
    ward = ward_of(3, staff=TWO, cover=[{"shift": "E", "minimum": 1}])
    published = RosterPlan(roster={"A": cells("EEE"), "B": cells("...")})
    result = solved(ward.replanned(published, leave=[{"person": "A", "dates": 1}], change_cost=5))
    assert (lines(result), result.costs["changes"]) == (["E.E", ".E."], 10)


def test_nothing_changes_before_the_frozen_date():
    keys = {"published": {"A": cells("E.E.")}, "frozen_before": 2, "change_cost": 0}
    assert granted(".E.E", **keys) == "E..E"


def test_leave_and_pins_say_what_happened_in_the_frozen_past():
    keys = {
        "published": {"A": cells("EEE")},
        "frozen_before": 2,
        "leave": [{"person": "A", "dates": 0}],
        "pins": [{"person": "A", "dates": 1, "shift": "L"}],
    }
    result = solved(ward_of(3, **keys))
    assert (lines(result), result.cost) == ([".LE"], 2)


def test_someone_with_no_published_line_was_off():
    keys = {"published": {"A": cells("EE")}, "frozen_before": 1}
    ward = ward_of(2, staff=TWO, cover=[{"shift": "E", "preferred": 2}], **keys)
    assert lines(solved(ward)) == ["EE", ".E"]


@pytest.mark.parametrize(
    "broken",
    [
        {"patterns": [{"sequence": ["E", "E"]}]},
        {"counts": [{"dates": "0..1", "maximum": 1}]},
        {"cover": [{"shift": "E", "maximum": 0}]},
        {"staff": [{"id": "A", "shifts": "N"}]},
    ],
)
def test_a_rule_broken_in_the_frozen_past_is_not_held_against_the_roster(broken):
    ward = ward_of(3, published={"A": cells("EEE")}, frozen_before=2, **broken)
    assert lines(solved(ward))[0][:2] == "EE"


def test_the_frozen_past_counts_in_rules_that_end_after_it():
    keys = {"published": {"A": cells("EEEE")}, "frozen_before": 2}
    assert granted("EEEE", {"max_run": 2}, **keys) == "EE.E"


# Refusals


def pin(shift, dates=WEDNESDAY):
    return {"person": "Ada", "dates": dates, "shift": shift}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"leave": [{"person": "Zoe", "dates": "Mon"}]}, ["leave", "Zoe"]),
        ({"requests": [pin("E"), pin("X9")]}, ["requests", "X9"]),
        ({"cover": [{"shift": "E", "skill": "midwife", "minimum": 1}]}, ["cover", "midwife"]),
        ({"patterns": [{"id": "tiring", "sequence": ["N", "X9"]}]}, ["tiring", "X9"]),
        ({"counts": [{"id": "feasts", "dates": "Easter", "maximum": 1}]}, ["feasts", "Easter"]),
        ({"counts": [{"id": "nights", "maximum": 1, "wieght": 1}]}, ["nights", "wieght"]),
        ({"fair_shares": [{"id": "even", "people": "Zoe", "total": 1}]}, ["even", "Zoe"]),
        ({"staff": [{"id": "Ada", "previous": ["X9"]}]}, ["Ada", "X9"]),
        ({"staff": [{"id": "Ada", "max_shifts": {"X9": 1}}]}, ["Ada", "X9"]),
        ({"shifts": [EARLY | {"id": "Dawn", "not_followed_by": "X9"}]}, ["Dawn", "X9"]),
        ({"shift_groups": {"heavy": ["N", "X9"]}}, ["heavy", "X9"]),
        ({"published": {"Zoe": [None] * 7}}, ["published", "Zoe"]),
        ({"leave": [{"person": "Ada", "dates": "2027-03-10"}]}, ["leave", "2027-03-10"]),
        ({"pins": [pin("E", "2027-03-02..2027-03-04")]}, ["pins", "2027-03-02"]),
        ({"pins": [pin("E"), pin("N")]}, ["pins", "Ada", WEDNESDAY]),
        (
            {"pins": [pin("E")], "leave": [{"person": "Ada", "dates": "Wed"}]},
            ["pins", "leave", "Ada", WEDNESDAY],
        ),
        ({"pins": [pin("N")], "staff": [{"id": "Ada", "shifts": "E"}]}, ["pins", "Ada"]),
    ],
)
def test_a_refusal_names_the_record_and_its_fault(keys, words):
    with pytest.raises(InputError) as refusal:
        ward_of(7, **{"start": WEDNESDAY, "staff": [{"id": "Ada"}]} | keys)
    assert [word for word in words if word not in str(refusal.value)] == []


# When no roster exists


@pytest.mark.parametrize(
    ("keys", "named", "blameless"),
    [
        (
            {"staff": [{"id": "Ada", "min_minutes": 6 * 540, "max_run": 2, "max_weekends": 1}]},
            ["Ada", "min_minutes", "max_run"],
            "max_weekends",
        ),
        (
            {
                "staff": [{"id": "Ada", "max_run": 1}, {"id": "Ben"}],
                "pins": [pin("E", ["Thu", "Fri"])],
            },
            ["Ada", "max_run"],
            "Ben",
        ),
        (
            {
                "staff": [{"id": "Ada", "skills": "senior"}, {"id": "Ben"}],
                "cover": [{"shift": "E", "skill": "senior", "minimum": 1}],
                "leave": [{"person": "Ada", "dates": SUNDAY}],
            },
            [SUNDAY, "senior"],
            WEDNESDAY,
        ),
    ],
)
def test_an_impossible_ward_gives_its_reasons_and_the_closest_roster(keys, named, blameless):
    ward = ward_of(7, start=WEDNESDAY, **keys)
    result = solved(ward)
    reasons = " ".join(result.reasons)
    assert result.status == "infeasible"
    assert [word for word in named if word not in reasons] == []
    assert blameless not in reasons
    lengths = {name: len(line) for name, line in result.plan.roster.items()}
    assert lengths == {person.id: 7 for person in ward.staff}
    assert result.violations
    assert result.violations == rlgdm.check(ward, result.plan).violations
