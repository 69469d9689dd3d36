import random

import pytest
from tiny_shops import tiny_shop

import rlgdm
from rlgdm import Shop, ShopPlan, drawing
from rlgdm.problems.shop.rules import Rules
from rlgdm.problems.shop.view import view

WORKSHOP = {
    "start": "2027-03-01",
    "unit": "hours",
    "calendars": [{"id": "days", "shifts": [{"start": "06:00", "end": "14:00"}]}],
    "machines": [{"id": "saw", "calendar": "days"}, "idle"],
    "jobs": [
        {"id": "A", "operations": [{"machines": {"saw": 6}, "name": "cut"}], "due": 20},
        {"id": "B", "operations": [{"machines": {"saw": 2}}], "due": 7.5},
    ],
    "setups": [{"time": 2}],
}
PLAN = [
    {"job": "A", "step": 1, "machine": "saw", "start": 6, "end": 12},
    {"job": "B", "step": 1, "machine": "saw", "start": 31, "end": 33},
]


def viewed(**changes):
    shop, plan = Shop.from_dict(WORKSHOP | changes), ShopPlan.from_dict({"operations": PLAN})
    return view(shop, plan, rlgdm.check(shop, plan).report)


@pytest.mark.parametrize("seed", range(24))
def test_a_broken_or_partial_schedule_is_drawn_whole_within_the_span(seed):
    shop, generator, rows = tiny_shop(seed), random.Random(seed), []
    for task in Rules(shop).tasks[seed % 3 :]:
        start, machine = generator.uniform(-2, 30), generator.choice(shop.machines).id
        times = {"start": start, "end": start + generator.choice([-1, 0, 3])}
        rows.append({"job": shop.jobs[task.job].id, "step": task.step, "machine": machine} | times)
    result = rlgdm.evaluate(shop, ShopPlan.from_dict({"operations": rows}))
    gantt = view(shop, result.plan, result.report).picture
    spans = [bar[1:3] for lane in gantt.lanes for bar in lane.bars]
    assert sorted(spans) == sorted((row["start"], row["end"]) for row in rows)
    spans += [span for lane in gantt.lanes for span in (*lane.setups, *lane.closed)]
    assert all(gantt.span[0] <= time <= gantt.span[1] for span in spans for time in span)
    assert drawing.report(result).count('<div class="op ') == len(rows)
    assert drawing.figure(result).axes[0].get_xlim() == gantt.span


def test_closed_hours_are_shown_and_a_setup_pauses_over_them():
    saw, idle = viewed().picture.lanes
    assert saw.closed == [(0, 6), (14, 30)]
    assert sorted(saw.setups) == [(13, 14), (30, 31)]
    assert idle.closed == idle.setups == idle.bars == []


def test_a_bar_has_its_name_and_real_dates():
    about = viewed().picture.lanes[0].bars[0].about
    assert about == "Step 1 (cut) on saw\nMon 1 Mar 2027, 06:00 to Mon 1 Mar 2027, 12:00"


def test_late_jobs_are_marked_and_listed_first():
    shown = viewed()
    assert [job.late for job in shown.picture.jobs] == [False, True]
    late, punctual = shown.tables[0].rows
    assert (late["Job"], late["Late by"].text, punctual["Late by"]) == ("B", "1 d 1 h", None)


def test_a_changeover_replaces_the_setup_after_now():
    saw = {"id": "saw", "changeover": {"family": "B", "end": 13.5}}
    gantt = viewed(now=13, pins=PLAN[:1], machines=[saw]).picture
    assert (gantt.now, gantt.lanes[0].setups) == (13, [(13, 13.5)])


def test_a_shop_that_is_impossible_is_still_drawn():
    jobs = [{"id": "A", "operations": [{"machines": {"saw": 9}}]}]
    result = rlgdm.solve(Shop.from_dict(WORKSHOP | {"jobs": jobs}), steps=1)
    assert "Why no plan exists" in drawing.report(result)
    assert drawing.picture(result, "png").startswith(b"\x89PNG")
