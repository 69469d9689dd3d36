"""A user's mistake is named where it is."""

from math import nan

import pytest

import rlgdm
from rlgdm.compose import Assignment, Colouring, Each, Plan, Routing, Stack, Tour, graph_of

AB = ["a", "b"]


def jobs(**data):
    return Assignment(AB, [1, 2], **data)


def overwrite(plan):
    plan["jobs"]["a"] = 2


FAULTS = {
    "two items have the id 'a'": lambda: Tour(["a", "a"]),
    "must be a list of ids": lambda: Tour("ab"),
    "there is no option for 'a', 'b'": lambda: Stack({"x": Assignment(AB, [])}),
    "jobs: allowed: there is no item 'A'": lambda: Stack({"jobs": jobs(allowed={"A": [1]})}),
    r"allowed must be .*found \{\('a', 1\)\}": lambda: jobs(allowed={("a", 1)}),
    "allowed must be .*False": lambda: jobs(allowed={("a", 1): False}),
    "allowed must be .*0": lambda: jobs(allowed={"a": {1: 0}}),
    "the depot 'a' is also a stop": lambda: Routing(AB, 1, depot="a"),
    "x: two item ids read the same": lambda: Stack({"x": Tour([1, "1"])}),
    "there is no item 'c'": lambda: Colouring(AB, [1], [("a", "c")]),
    "a pair of different items": lambda: Colouring(AB, [1], [("a", "a")]),
    "vehicles must be a number from 1": lambda: Routing(AB, 1, depot=0, vehicles=0),
    "at least one item": lambda: Stack({"x": Tour([])}),
    "x: there is no level 'job' above": lambda: Stack({"jobs": jobs(), "x": Each("job", Tour)}),
    "x must be a level": lambda: Stack({"jobs": jobs(), "x": 3}),
    "jobs: there is no option 3": lambda: Stack({"jobs": jobs(allowed={"a": [3]})}),
    "jobs: price of 'a', 2 is missing": lambda: Stack({"jobs": jobs(price={"a": {1: 0}})}),
    r"price of 'a', 1 must be a number .*nan": lambda: Stack({"jobs": jobs(price=nan)}),
    "size of 'a' must be a number from 0": lambda: Stack({"jobs": jobs(size=-1)}),
    "distance of .* raised TypeError": lambda: Stack({"x": Tour(AB, lambda a, b: a - b)}),
    r"cost 'fuel' must be .*nan": lambda: Stack({"jobs": jobs()}, cost=lambda p: {"fuel": nan}),
    r"jobs: the cost .*found None": lambda: Stack({"jobs": jobs(cost=lambda d: None)}),
    "cost raised KeyError: 'job'": lambda: Stack({"jobs": jobs()}, cost=lambda p: p["job"]),
    "does not support item assignment": lambda: Stack({"jobs": jobs()}, cost=overwrite),
    "must yield or list": lambda: Stack({"jobs": jobs()}, rules=lambda p: True),
    "an amount above 0": lambda: Stack({"jobs": jobs()}, rules=lambda p: [("late", 0)]),
    "x of 1: its function must return a level": lambda: Stack(
        {"jobs": jobs(), "x": Each("jobs", lambda key, items: items)}
    ),
    "a tour level has no groups": lambda: Stack({"x": Tour(AB), "y": Each("x", Tour)}),
    "node 0 may have 8 edges": lambda: graph_of([[0]], [{1: [0]}]),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_in_a_problem(message):
    with pytest.raises(rlgdm.InputError, match=message):
        rlgdm.solve(FAULTS[message](), steps=1)


def test_an_exception_during_the_search_keeps_its_traceback():
    problem = Stack({"jobs": jobs(cost=lambda chosen: 1 / (chosen["a"] - 2))})
    with pytest.raises(rlgdm.InputError, match="jobs: cost raised ZeroDivisionError") as caught:
        rlgdm.solve(problem, steps=1)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ({"job": {}}, "the problem has no level job"),
        ({"jobs": {"a": 1, "c": 1}}, "jobs: there is no item 'c'"),
        ({"jobs": {"a": 1, "b": 3}}, "jobs: there is no option 3"),
        ({"jobs": {"a": 1}}, "jobs: nothing is chosen for 'b'"),
        ({"jobs": [1, 1]}, "jobs: expected a dict"),
        ({"jobs": {"a": 1, "b": 1}, "trips": {2: AB}}, "trips: there is no group 2"),
        ({"jobs": {"a": 1, "b": 1}, "trips": {1: ["a", "a"]}}, "trips of 1: each stop must come"),
    ],
)
def test_a_fault_in_a_plan(levels, message):
    problem = Stack({"jobs": jobs(), "trips": Each("jobs", lambda key, items: Tour(items))})
    with pytest.raises(rlgdm.InputError, match=message):
        rlgdm.check(problem, Plan(levels=levels))


@pytest.mark.parametrize("rooms", [{"am": [], "pm": [1, 2]}, {"am": [3], "pm": [1, 2]}])
def test_a_group_with_no_option_breaks_a_rule_and_the_search_leaves_it(rooms):
    def seated(slot, items):
        return Assignment(items, rooms[slot], allowed=dict.fromkeys(AB, (1, 2)))

    slots = Assignment(AB, rooms, capacity=None, price=lambda item, slot: slot == "pm")
    result = rlgdm.solve(Stack({"slots": slots, "rooms": Each("slots", seated)}), steps=5)
    assert result.feasible and result.plan["slots"] == {"a": "pm", "b": "pm"}


def test_a_subclass_s_own_rule_steers_the_search():
    class Picky(Colouring):
        def broken(self, decision):
            yield from super().broken(decision)
            yield from (f"{item} is red" for item in AB if decision[item] == "red")

    level = Picky(AB, ["red", "blue"], [], price=lambda item, colour: colour == "blue")
    result = rlgdm.solve(Stack({"x": level}), steps=5)
    assert result.feasible and result.cost == 2
