"""A composed problem, and the family that lets `rlgdm.solve` take it."""

from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import Any, ClassVar, NoReturn

from rlgdm.engine.state import Starter
from rlgdm.errors import InputError
from rlgdm.files.documents import parse_document
from rlgdm.files.tables.schema import Form
from rlgdm.problems.family import AnyFamily, Family, Problem
from rlgdm.records import Record

from .drafts import Drafter
from .given import Cost, Rules, call
from .level import Declared, Each, Level
from .plans import Plan, check, layers_of, plan_of
from .sequences import Tour
from .state import ComposedState


class Stack(Problem):
    """Levels by name, from the top down. Each is a level, an `Each`, or a function of the plan
    above that returns a level. `cost` and `rules` are functions of the whole plan.
    """

    kind: ClassVar[str] = "composed"

    levels: dict[str, Any]
    cost: Any = None
    rules: Any = None

    def __init__(
        self,
        levels: Mapping[str, Declared],
        *,
        cost: Cost | None = None,
        rules: Rules | None = None,
    ) -> None:
        _require_stack(levels)
        if not all(each is None or callable(each) for each in (cost, rules)):
            raise InputError("the cost and the rules must be functions of the plan")
        super().__init__(levels=dict(levels), cost=cost, rules=rules)  # type: ignore[call-arg]

    @property
    def family(self) -> AnyFamily:
        return FAMILY

    def write(self, path: str | Path) -> NoReturn:
        self.tables()

    def tables(self) -> NoReturn:
        raise InputError("a composed problem is code, and cannot be written as a file or tables")


def _require_stack(levels: Mapping[str, Declared]) -> None:
    if not isinstance(levels, Mapping) or not all(isinstance(name, str) for name in levels):
        raise InputError("give the levels as a dict by name, from the top down")
    names, top = list(levels), next(iter(levels.values()), None)
    if not isinstance(top, Level) or not top.items:
        raise InputError("the top of a stack must be a level with at least one item")
    for depth, (name, declared) in enumerate(levels.items()):
        if isinstance(declared, Each):
            if declared.above not in names[:depth]:
                raise InputError(f"{name}: there is no level {declared.above!r} above it")
        elif isinstance(declared, Level):
            call(name, declared.require_whole)
        elif not callable(declared):
            raise InputError(f"{name} must be a level, an `Each` or a function of the plan above")


def _drafter(problem: Stack) -> Drafter:
    return Drafter(problem.levels, problem.cost, problem.rules)


def _prepare(problem: Stack, start: Plan | None, elementary: bool) -> Starter:
    drafter = _drafter(problem)
    first = drafter.draft(layers_of(drafter, start or Plan(), Random(0)))
    return lambda seat: ComposedState(drafter, first, elementary, seat)


def _example(size: int, seed: int) -> Stack:
    """Only for the engine's rehearsal."""
    return Stack({"order": Tour(range(size), lambda one, other: (one * other + seed) % size)})


def _parse_plan(text: str, problem: Stack) -> Plan:
    """JSON turns some ids into text. This turns them back."""
    drafter = _drafter(problem)
    if "levels" not in (document := parse_document(text)):
        raise InputError('not a plan for a composed problem: it has no "levels"')
    plan = Plan.from_dict({"levels": document["levels"]})
    return Plan(levels=plan.levels | plan_of(drafter, layers_of(drafter, plan)).levels)


def _no_tables(problem: Stack, report: object) -> NoReturn:
    raise InputError("a composed plan has no tables; use .json or .html")


FAMILY: Family[Stack, Plan] = Family(
    Stack,
    Plan,
    formats=(),
    example=_example,
    check=lambda problem, plan: check(_drafter(problem), plan),
    prepare=_prepare,
    form=Form(Record, {}),
    plan_forms=_no_tables,
    parse_plan=_parse_plan,
    # The last move and the final check each call the user's functions, as the set-up did once.
    finishing=lambda problem: 2.0 if problem.cost or problem.rules else 1.0,
    levels=lambda problem: list(problem.levels),
    parallel=False,
)
