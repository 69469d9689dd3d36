"""One miniature shop for each rule. Times are in hours, and time 0 is a Monday's midnight."""

import datetime

import pytest

import rlgdm
from rlgdm import InputError, Shop, ShopPlan

MONDAY = "2027-03-01"
DAYS = {"id": "days", "shifts": [{"days": "weekdays", "start": "06:00", "end": "14:00"}]}
BY_DAY = {"calendars": [DAYS], "machines": [{"id": "saw", "calendar": "days"}, "lathe"]}
CREW = [{"id": "crew"}]


def saw(time, **keys):
    return {"machines": {"saw": time}} | keys


def lathe(time, **keys):
    return {"machines": {"lathe": time}} | keys


def either(on_saw, on_lathe, **keys):
    return {"machines": {"saw": on_saw, "lathe": on_lathe}} | keys


def job(name, *operations, **keys):
    return {"id": name, "operations": list(operations) or None} | keys


def pin(name, start=None, end=None, machine="saw", step=1):
    return {"job": name, "step": step, "machine": machine, "start": start, "end": end}


def period(start, end):
    return {"start": start, "end": end}


def shop_of(*jobs, **keys):
    return Shop.from_dict({"unit": "hours", "machines": ["saw", "lathe"], "jobs": jobs} | keys)


def plan_of(*rows):
    return ShopPlan.from_dict({"operations": rows})


def solved(shop):
    return rlgdm.solve(shop, steps=20, threads=1, controller="rule")


def best(*jobs, **keys):
    result = solved(shop_of(*jobs, **keys))
    assert result.feasible, result.violations
    return result


def optimum(*jobs, **keys):
    return pytest.approx(best(*jobs, **keys).cost)


def row_of(result, name, step=1):
    (row,) = (each for each in result.plan.operations if (each.job, each.step) == (name, step))
    return row.machine, row.start, row.end


def missing(words, message):
    return [word for word in words if word not in str(message)]


# Jobs and operations


def test_a_machine_runs_one_operation_at_a_time():
    assert optimum(job("A", saw(2)), job("B", saw(3)), job("C", lathe(4))) == 5


def test_steps_run_in_order():
    assert optimum(job("A", saw(2), lathe(3))) == 5


def test_the_slower_machine_is_chosen_where_the_faster_is_busy():
    assert row_of(best(job("A", either(2, 3)), job("B", saw(3))), "A") == ("lathe", 0, 3)


def test_durations_may_be_fractional():
    assert optimum(job("A", saw(0.1), saw(0.2), lathe(1 / 3))) == 0.3 + 1 / 3


def test_a_quantity_multiplies_a_products_durations_but_not_its_fixed_time():
    axle = {"id": "axle", "operations": [saw(2, fixed_time=1), lathe(0.5)]}
    assert optimum(job("A", product="axle", quantity=4), products=[axle]) == 9 + 2


def test_no_branch_starts_before_the_release():
    assert optimum(job("A", saw(1), lathe(2, follows=[]), release=5)) == 7


def test_branches_run_side_by_side_until_they_join():
    assert optimum(job("A", saw(2), lathe(3, follows=[]), saw(1, follows=[1, 2]))) == 4


@pytest.mark.parametrize(("after", "end"), [("A", 2 + 3 + 4), ({"job": "A", "step": 1}, 2 + 4)])
def test_a_job_comes_after_another_or_after_one_of_its_steps(after, end):
    assert optimum(job("A", saw(2), saw(3)), job("B", lathe(4), after=[after])) == end


def test_a_job_comes_after_every_branch_of_another():
    assert optimum(job("A", saw(5), lathe(1, follows=[])), job("B", lathe(1), after="A")) == 6


def test_one_step_may_come_after_another_job():
    assert optimum(job("A", saw(5)), job("B", lathe(4), lathe(1, after="A"))) == 6


def test_a_wait_delays_successors_and_holds_nothing():
    jobs = job("A", saw(1, wait=5, needs="crew"), lathe(1)), job("B", saw(5, needs="crew"))
    assert optimum(*jobs, pools=CREW) == 7


def test_a_last_wait_is_no_part_of_the_makespan():
    assert optimum(job("A", saw(1, wait=5))) == 1


def test_an_operation_of_no_duration_needs_no_pool_and_no_open_hours():
    assert optimum(job("A", saw(0, needs={"crew": 5}), release=2), pools=CREW, **BY_DAY) == 2


def test_an_operation_of_no_duration_cannot_lie_inside_another():
    assert optimum(job("A", saw(4)), job("B", lathe(2), saw(0), lathe(2))) == 6


def test_operations_at_one_instant_run_in_the_plans_order():
    setups = [{"previous": "B", "next": "A", "time": 1}]
    shop = shop_of(job("A", saw(0)), job("B", saw(0)), setups=setups)
    assert rlgdm.check(shop, plan_of(pin("A", 0, 0), pin("B", 0, 0))).feasible
    assert not rlgdm.check(shop, plan_of(pin("B", 0, 0), pin("A", 0, 0))).feasible


# Cost and times


def test_tardiness_is_the_default_once_a_job_is_due_and_earliness_earns_nothing():
    assert optimum(job("A", saw(3), due=2), job("B", saw(9)), job("C", lathe(1), due=50)) == 1


def test_the_job_of_higher_priority_goes_first():
    assert optimum(job("A", saw(1), due=0), job("B", saw(2), due=0, priority=5)) == 5 * 2 + 3


@pytest.mark.parametrize(
    ("objective", "cost"),
    [
        ("makespan", 5),
        ("tardiness", 0),
        ({"makespan": 1, "tardiness": 10}, 6),
        ({"makespan": 10, "tardiness": 1}, 53),
    ],
)
def test_the_objective_decides_whether_to_stand_idle_for_an_urgent_job(objective, cost):
    jobs = job("A", saw(4)), job("B", saw(1), release=1, due=2)
    assert optimum(*jobs, objective=objective) == cost


@pytest.mark.parametrize(
    ("unit", "end"),
    [("seconds", "01 00:00:02"), ("minutes", "01 00:02"), ("hours", "01 02:00"), ("days", "03")],
)
def test_a_shop_with_a_start_is_planned_in_dates(unit, end):
    _, *times = row_of(best(job("A", saw(2)), start=MONDAY, unit=unit), "A")
    assert times == [datetime.datetime.fromisoformat(each) for each in (MONDAY, f"2027-03-{end}")]


def test_a_date_alone_is_the_start_of_its_day_but_a_due_date_is_the_end():
    order = job("A", saw(25), release="2027-03-02", due="2027-03-02")
    assert optimum(order, start=MONDAY) == 1


@pytest.mark.parametrize(("overlap", "is_feasible"), [(1e-6, True), (1e-5, False)])
def test_times_within_two_millionths_are_equal(overlap, is_feasible):
    plan = plan_of(pin("A", 0, 1), pin("B", 1 - overlap, 2 - overlap))
    assert rlgdm.check(shop_of(job("A", saw(1)), job("B", saw(1))), plan).feasible == is_feasible


# Setups and transport


def test_a_family_runs_together_to_save_setups():
    jobs = [job(name, saw(1), family=family) for name, family in zip("ABCD", "xyxy", strict=True)]
    assert optimum(*jobs, setups=[{"time": 10}]) == 14


@pytest.mark.parametrize(
    ("rows", "time"),
    [
        ([{"time": 1}], 1),
        ([{"time": 9}, {"previous": "x", "time": 2}], 2),
        ([{"previous": "x", "time": 2}, {"next": "y", "time": 3}], 3),
        ([{"previous": "x", "time": 4}, {"next": "y", "time": 3}], 4),
        ([{"next": "y", "time": 9}, {"previous": "x", "next": "y", "time": 5}], 5),
        ([{"previous": "x", "next": "y", "time": 9}, {"machines": "saw", "time": 6}], 6),
        ([{"machines": "lathe", "time": 9}, {"previous": "y", "next": "x", "time": 9}], 0),
    ],
)
def test_the_most_specific_setup_is_charged(rows, time):
    assert optimum(job("A", saw(1, family="x"), saw(1, family="y")), setups=rows) == 2 + time


@pytest.mark.parametrize(("row", "time"), [({"next": "A"}, 0), ({"previous": "A", "next": "A"}, 5)])
def test_only_a_row_that_names_a_family_twice_is_charged_within_it(row, time):
    assert optimum(job("A", saw(1), saw(1)), setups=[row | {"time": 5}]) == 2 + time


@pytest.mark.parametrize(
    ("of_step", "of_job", "of_product", "family"),
    [("x", "y", "z", "x"), (None, "y", "z", "y"), (None, None, "z", "z"), (None, None, None, "P")],
)
def test_a_family_is_the_steps_or_the_jobs_or_the_products(of_step, of_job, of_product, family):
    keys = {
        "products": [{"id": "P", "family": of_product, "operations": [saw(1, family=of_step)]}],
        "machines": [{"id": "saw", "initial_family": family}],
        "setups": [{"time": 5}],
    }
    assert optimum(job("A", product="P", family=of_job), **keys) == 1


@pytest.mark.parametrize(("family", "end"), [(None, 1), ("A", 1), ("steel", 6)])
def test_the_first_setup_is_from_the_initial_family(family, end):
    machines = [{"id": "saw", "initial_family": family}]
    assert optimum(job("A", saw(1)), machines=machines, setups=[{"time": 5}]) == end


def test_a_setup_needs_no_pool_and_may_be_done_before_the_job_arrives():
    keys = {"machines": [{"id": "saw", "initial_family": "x"}, "lathe"], "setups": [{"time": 3}]}
    order = job("A", lathe(3, needs="crew"), saw(1, needs="crew"))
    assert optimum(order, pools=CREW, **keys) == 4


def test_a_setup_takes_open_time_and_may_pause():
    order = job("A", saw(7, family="x"), saw(1, family="y"))
    assert row_of(best(order, setups=[{"time": 3}], **BY_DAY), "A", 2) == ("saw", 32, 33)


@pytest.mark.parametrize(
    ("rows", "time"),
    [
        ([{"time": 1}], 1),
        ([{"time": 9}, {"origin": "saw", "time": 2}, {"destination": "lathe", "time": 3}], 3),
        ([{"origin": "saw", "time": 9}, {"origin": "saw", "destination": "lathe", "time": 4}], 4),
        ([{"origin": "lathe", "destination": "saw", "time": 9}], 0),
    ],
)
def test_the_most_specific_transport_follows_the_wait(rows, time):
    assert optimum(job("A", saw(1, wait=10), lathe(1)), transport=rows) == 12 + time


def test_a_job_stays_on_a_slower_machine_to_save_transport():
    assert optimum(job("A", saw(1), either(3, 1)), transport=[{"time": 5}]) == 4


def test_waits_and_transport_pass_while_the_shop_is_closed():
    order = job("A", lathe(1, wait=2), saw(1))
    assert optimum(order, transport=[{"time": 3}], **BY_DAY) == 7


# Pools


@pytest.mark.parametrize(
    ("needs", "units", "end"),
    [("crew", 1, 5), ("crew", 2, 3), ({"crew": 2}, 3, 5), (["crew", "jig"], 2, 5)],
)
def test_operations_overlap_only_as_far_as_all_their_pools_allow(needs, units, end):
    pools = [{"id": "crew", "units": units}, {"id": "jig"}]
    jobs = job("A", saw(2, needs=needs)), job("B", lathe(3, needs=needs))
    assert optimum(*jobs, pools=pools) == end


def test_a_pool_is_held_through_a_pause():
    night_work = job("B", lathe(1, needs="crew"), release=15)
    long = job("A", saw(9, needs="crew", pausable=True))
    assert row_of(best(long, night_work, pools=CREW, **BY_DAY), "B") == ("lathe", 31, 32)


# Calendars


@pytest.mark.parametrize(("pausable", "times"), [(None, (30, 34)), (True, (12, 32))])
def test_only_a_pausable_operation_stops_over_a_break(pausable, times):
    result = best(job("A", saw(4, pausable=pausable), release=12), **BY_DAY)
    assert row_of(result, "A") == ("saw", *times)


@pytest.mark.parametrize(
    ("calendar", "end"),
    [
        ({"shifts": [period("06:00", "14:00")]}, 6 + 4),
        ({"shifts": [period("06:00", "14:00") | {"days": ["Wed", "Sun"]}]}, 48 + 6 + 4),
        ({"shifts": [period("22:00", "06:00") | {"days": "Mon"}]}, 22 + 4),
        ({"shifts": [period("22:00", "06:00")]}, 4),  # the rest of Sunday night
        ({"shifts": [period("06:00", "08:00"), period("08:00", "10:00")]}, 10),
        (DAYS | {"open": [period(3, 6)]}, 3 + 4),
        (DAYS | {"open": [period(3, 6)], "closed": [period(5, 7)]}, 7 + 4),
        (DAYS | {"closed": MONDAY}, 24 + 6 + 4),
        ({"open": [period(1, 3), period(50, 60)]}, 54),
        ({"closed": [period(3, "2027-03-02")]}, 48 + 4),
    ],
)
def test_a_calendar_says_when_its_machine_works(calendar, end):
    keys = BY_DAY | {"calendars": [calendar | {"id": "days"}], "start": MONDAY}
    assert optimum(job("A", saw(4)), **keys) == end


def test_shifts_follow_the_weekday_and_the_hour_of_the_start():
    assert optimum(job("A", saw(4)), start="2027-03-05 12:00", **BY_DAY) == 12 + 48 + 6 + 4


def test_shifts_repeat_for_years():
    week = 500 * 7 * 24
    assert row_of(best(job("A", saw(4), release=week), **BY_DAY), "A")[1] == week + 6


def test_a_machine_has_closed_periods_of_its_own():
    assert optimum(job("A", saw(4)), machines=[{"id": "saw", "closed": [period(3, 5)]}]) == 9


def test_an_operation_works_only_while_its_machine_and_its_pools_are_open():
    pools = [{"id": "crew", "closed": [period(7, 9)]}]
    assert optimum(job("A", saw(4, needs="crew", pausable=True)), pools=pools, **BY_DAY) == 12


# Pins and replanning


def test_a_pin_without_a_start_fixes_only_the_machine():
    jobs = job("A", either(5, 1)), job("B", saw(1), lathe(5))
    assert row_of(best(*jobs, pins=[pin("A")]), "A") == ("saw", 1, 6)


@pytest.mark.parametrize(("time", "end"), [(3, 5), (4, 9)])
def test_other_work_is_fitted_around_a_pin(time, end):
    assert optimum(job("A", saw(2)), job("B", saw(time)), pins=[pin("A", 3)]) == end


@pytest.mark.parametrize(("pins", "end"), [([], 10 + 3 + 1), ([pin("A", 10)], 10 + 1)])
def test_only_a_pins_setup_may_begin_before_now(pins, end):
    keys = {"machines": [{"id": "saw", "initial_family": "x"}], "setups": [{"time": 3}]}
    assert optimum(job("A", saw(1)), now=10, pins=pins, **keys) == end


def test_calendars_setups_releases_and_waits_are_not_held_against_started_work():
    order = job("A", saw(1, wait=9, family="x"), saw(2, family="y"), release=50)
    keys = BY_DAY | {"pins": [pin("A", 0), pin("A", 1, step=2)], "setups": [{"time": 9}]}
    assert optimum(order, now=2, **keys) == 3


def test_started_work_holds_its_machine_and_its_pools_until_it_really_ends():
    jobs = job("A", saw(2, needs="crew")), job("B", saw(1)), job("C", lathe(1, needs="crew"))
    result = best(*jobs, now=1, pins=[pin("A", 0, 7)], pools=CREW)
    assert [row_of(result, name)[1:] for name in "ABC"] == [(0, 7), (7, 8), (7, 8)]


def test_a_pool_may_have_been_overdrawn_before_now():
    jobs = job("A", saw(2, needs="crew")), job("B", lathe(5, needs="crew"))
    assert optimum(*jobs, now=2, pins=[pin("A", 0), pin("B", 0, machine="lathe")], pools=CREW) == 5


def test_a_wait_after_started_work_still_delays_the_next_step():
    assert optimum(job("A", saw(1, wait=5), lathe(1)), now=2, pins=[pin("A", 0)]) == 7


@pytest.mark.parametrize("start", [None, MONDAY])
def test_a_plans_rows_are_valid_pins(start):
    jobs = job("A", saw(9.1, pausable=True), lathe(1 / 3)), job("B", lathe(1), saw(2))
    keys = BY_DAY | {"start": start, "setups": [{"time": 0.7}]}
    result = best(*jobs, **keys)
    assert optimum(*jobs, pins=[dict(row) for row in result.plan.operations], **keys) == result.cost


def test_replanning_keeps_what_has_started_and_frees_the_rest():
    jobs = [job("A", saw(4)), job("B", saw(2))]
    plan, rush = plan_of(pin("A", 0, 4), pin("B", 4, 6)), job("C", saw(1), due=0)
    result = solved(shop_of(*jobs).replanned(plan, 4, jobs=[*jobs, rush]))
    assert [row_of(result, name)[1:] for name in "ACB"] == [(0, 4), (4, 5), (5, 7)]


def test_in_replanning_a_pin_with_a_start_overrides_the_plan():
    shop, plan = shop_of(job("A", saw(4), lathe(1))), plan_of(pin("A", 0, 4))
    assert solved(shop.replanned(plan, 2, pins=[pin("A", 1, 9)])).cost == 10


# The result


def test_loads_count_work_and_setups_against_open_time():
    jobs = job("A", saw(3, needs="crew")), job("B", saw(2)), job("C", lathe(12))
    keys = BY_DAY | {"setups": [{"time": 1}], "pools": [{"id": "crew", "units": 2}]}
    plan = plan_of(pin("A", 6, 9), pin("B", 10, 12), pin("C", 2, 14, "lathe"))
    report = rlgdm.check(shop_of(*jobs, **keys), plan).report
    assert report.machine_load == pytest.approx({"saw": 6 / 8, "lathe": 12 / 14}, abs=1e-3)
    assert report.pool_load == pytest.approx({"crew": 3 / 28}, abs=1e-3)
    assert (report.makespan, report.unit) == (14, "hours")


def test_loads_count_from_now():
    jobs, pins = (job("A", saw(6)), job("B", lathe(4))), [pin("A", 0)]
    assert best(*jobs, now=4, pins=pins).report.machine_load == {"saw": 0.5, "lathe": 1}


def test_the_bottleneck_has_the_greatest_load_though_not_the_most_work():
    assert best(job("A", saw(8)), job("B", lathe(10)), **BY_DAY).report.bottleneck == "saw"


def test_late_jobs_are_listed_with_the_latest_first():
    jobs = job("A", saw(3), due=2, priority=9), job("B", lathe(5), due=1), job("C", saw(1), due=9)
    assert [(each.job, each.by) for each in best(*jobs).report.late] == [("B", 4), ("A", 1)]


def test_a_cost_that_meets_the_lower_bound_is_optimal():
    result = best(job("A", saw(2)), job("B", saw(3)))
    assert (result.status, result.cost, result.lower_bound) == ("optimal", 5, 5)


@pytest.mark.parametrize(
    ("steps", "keys"),
    [
        ([saw(9)], BY_DAY),
        ([saw(1, needs={"crew": 2})], {"pools": CREW}),
        ([saw(9, pausable=True)], BY_DAY | {"calendars": [{"id": "days", "open": [period(0, 8)]}]}),
        ([lathe(5), saw(1)], {"pins": [pin("axle", 4, step=2)]}),
    ],
)
def test_an_operation_that_fits_nowhere_is_named(steps, keys):
    result = solved(shop_of(job("axle", *steps), job("bolt", lathe(1)), **keys))
    assert result.status == "infeasible"
    assert missing(["axle", "bolt"], result.reasons) == ["bolt"]


def test_an_operation_too_long_for_one_machines_shifts_runs_on_another():
    assert row_of(best(job("A", either(9, 50)), **BY_DAY), "A") == ("lathe", 0, 50)


# Files


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("start", [None, f"{MONDAY} 05:30"])
def test_a_shop_and_its_plan_come_back_from_json(start, tmp_path):
    jobs = job("A", saw(1 / 3, needs="crew"), lathe(2), due=1.5), job("B", saw(1), after="A")
    shop = shop_of(*jobs, start=start, pools=CREW, now=1, pins=[pin("B")], **BY_DAY)
    result = solved(shop)
    shop.write(tmp_path / "shop.json")
    result.write(tmp_path / "plan.json")
    assert rlgdm.read(tmp_path / "shop.json") == shop
    assert rlgdm.read_plan(tmp_path / "plan.json", shop) == result.plan
    assert rlgdm.check(shop, tmp_path / "plan.json").report == result.report


@pytest.mark.filterwarnings("error")
def test_a_generated_factory_comes_back_from_json(tmp_path):
    factory = rlgdm.example("shop", 12, 1)
    factory.write(tmp_path / "factory.json")
    assert rlgdm.read(tmp_path / "factory.json") == factory


# Messages


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([pin("axle", 0, 2)], ["bolt"]),
        ([pin("axle", 0, 2), pin("bolt", 1, 3)], ["axle", "bolt", "saw"]),
        ([pin("axle", 0, 2), pin("bolt", 2, 3)], ["bolt"]),
        ([pin("axle", 0, 2), pin("bolt", 0, 2, "lathe")], ["bolt", "lathe"]),
    ],
)
def test_a_violation_names_its_operations(rows, words):
    verdict = rlgdm.check(shop_of(job("axle", saw(2)), job("bolt", saw(2))), plan_of(*rows))
    assert missing(words, verdict.violations) == []


def test_a_plan_that_lists_an_operation_twice_is_refused():
    with pytest.raises(InputError, match="axle step 1"):
        rlgdm.check(shop_of(job("axle", saw(2))), plan_of(pin("axle", 0, 2), pin("axle", 2, 4)))


def axle(*operations, **keys):
    return {"jobs": [job("axle", *operations, **keys), job("bolt", saw(2), lathe(2))]}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (axle({"machines": {}}), ["axle", "no machine"]),
        (axle(saw(-1)), ["axle", "saw"]),
        (axle(saw(float("nan"))), ["axle", "saw"]),
        (axle(saw(1, wait=-1)), ["axle", "wait"]),
        (axle(saw(1, pauseable=True)), ["axle", "pauseable"]),
        (axle(saw(1), quantity=0), ["axle", "quantity"]),
        (axle(), ["axle", "operations or a product"]),
        (axle(product="cog"), ["axle", "cog"]),
        (axle({"machines": {"drill": 1}}), ["axle", "drill"]),
        (axle(saw(1, needs="welders")), ["axle", "welders"]),
        (axle(saw(1), after="cog"), ["axle", "cog"]),
        (axle(saw(1), after=[{"job": "bolt", "step": 3}]), ["axle", "bolt", "3"]),
        (axle(saw(1, follows=7)), ["axle", "7"]),
        (axle(saw(1, follows=2), saw(1)), ["axle"]),
        (axle(saw(1), after="axle"), ["axle"]),
        (axle(saw(1), due=MONDAY), ["axle", "start"]),
        (axle(saw(1), release="soon"), ["axle", "release"]),
        (
            {"jobs": [job("axle", saw(1), after="bolt"), job("bolt", saw(1), after="axle")]},
            ["axle", "bolt"],
        ),
        ({"jobs": [job("axle", saw(1))] * 2}, ["two jobs", "axle"]),
        ({"machines": ["saw", "lathe", "saw"]}, ["two machines", "saw"]),
        ({"machines": [{"id": "saw", "calendar": "nights"}, "lathe"]}, ["saw", "nights"]),
        ({"machines": [{"id": "saw", "closed": [period(5, 3)]}, "lathe"]}, ["saw"]),
        ({"pools": [{"id": "crew", "calendar": "nights"}]}, ["crew", "nights"]),
        ({"pools": [{"id": "crew", "units": 1001}]}, ["crew", "units"]),
        ({"calendars": [{"id": "late", "shifts": [period("14:00", "25:00")]}]}, ["late", "end"]),
        ({"setups": [{"time": 1, "machines": "drill"}]}, ["setup", "drill"]),
        ({"transport": [{"time": 1, "origin": "drill"}]}, ["transport", "drill"]),
        ({"objective": "profit"}, ["objective", "profit"]),
        ({"unit": "weeks"}, ["unit", "hours"]),
        ({"pins": [pin("cog")]}, ["pin", "cog"]),
        ({"pins": [pin("axle", step=7)]}, ["pin", "axle", "7"]),
        ({"pins": [pin("axle", machine="lathe")]}, ["pin", "axle", "lathe"]),
        ({"pins": [pin("axle", 0), pin("axle", 5)]}, ["pin", "axle"]),
        ({"pins": [pin("axle", 0), pin("bolt", 1)]}, ["pin", "axle", "bolt", "saw"]),
        ({"pins": [pin("bolt", 0), pin("bolt", 1, None, "lathe", 2)]}, ["pin", "bolt"]),
        ({"pins": [pin("bolt", 1, None, "lathe", 2)], "now": 5}, ["bolt", "started"]),
        ({"pins": [pin("axle", 3, 1)], "now": 5}, ["pin", "axle"]),
        ({"pins": [pin("axle", 0)]} | BY_DAY, ["pin", "axle"]),
    ],
)
def test_a_refusal_names_the_record_and_its_fault(keys, words):
    with pytest.raises(InputError) as refusal:
        shop_of(**axle(saw(2)) | keys)
    assert missing(words, refusal.value) == []
