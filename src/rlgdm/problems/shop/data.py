"""A shop and its schedules, in the user's own ids and times."""

import datetime
from collections import defaultdict
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rlgdm.problems.family import Problem
from rlgdm.problems.fields import WEEK_PARTS, ClockTime, Moment, OneOrMore, SomeNames
from rlgdm.records import Amount, Id, Record, not_a_flag, require_unique

if TYPE_CHECKING:
    from rlgdm.results import Result

MOST_OPERATIONS, MOST_MACHINES, MOST_UNITS = 200_000, 2_000, 1_000
UNIT_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3_600, "days": 86_400}


def _some_machine(durations: dict[str, float]) -> dict[str, float]:
    if not durations:
        raise ValueError("no machine can run this operation")
    return durations


def _one_of_each(value: object) -> object:
    names = [value] if isinstance(value, str) else value
    if isinstance(names, list | tuple) and all(isinstance(name, str | int) for name in names):
        return {name: names.count(name) for name in names}
    return value


def _week_part(name: str) -> str:
    if name.strip().lower() not in WEEK_PARTS:
        raise ValueError('Input should be a day of the week, "weekdays" or "weekends"')
    return name.strip().lower()


def _job_alone(value: object) -> object:
    return {"job": value} if isinstance(value, str | int) else value


Step = Annotated[int, Field(ge=1, le=MOST_OPERATIONS), BeforeValidator(not_a_flag)]
Units = Annotated[int, Field(ge=0, le=MOST_UNITS), BeforeValidator(not_a_flag)]
Unit = Annotated[
    Literal["seconds", "minutes", "hours", "days"],
    BeforeValidator(lambda value: str(value).strip().lower()),
]


class Period(Record):
    """A date alone stands for its whole day."""

    start: Moment
    end: Moment

    @model_validator(mode="before")
    @classmethod
    def _from_a_date(cls, value: Any) -> Any:
        return {"start": value, "end": value} if isinstance(value, str | datetime.date) else value


class Shift(Record):
    """Hours that come every week. They end on the next day if `end` is not after `start`."""

    days: OneOrMore[Annotated[str, AfterValidator(_week_part)]] = Field(
        default=["weekdays", "weekends"], min_length=1
    )
    start: ClockTime
    end: ClockTime


class Calendar(Record):
    id: Id
    shifts: list[Shift] = Field(default_factory=list)
    open: OneOrMore[Period] = Field(default_factory=list)
    closed: OneOrMore[Period] = Field(default_factory=list)


class Resource(Record):
    id: Id
    calendar: Id | None = None
    closed: OneOrMore[Period] = Field(default_factory=list)


class Changeover(Record):
    """A setup that has begun by `now`, after all the work that has started."""

    family: Id
    end: Moment


class Machine(Resource):
    initial_family: Id | None = None
    changeover: Changeover | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_an_id(cls, value: Any) -> Any:
        return {"id": value} if isinstance(value, str | int) else value


class Pool(Resource):
    units: Units = 1


class Predecessor(Record):
    job: Id
    step: Step | None = None  # by default, the whole job


Predecessors = OneOrMore[Annotated[Predecessor, BeforeValidator(_job_alone)]]


class Operation(Record):
    machines: Annotated[dict[Id, Amount], AfterValidator(_some_machine)]  # the time for one piece
    name: str | None = None
    fixed_time: Amount | None = None  # whatever the quantity
    needs: Annotated[dict[Id, Units], BeforeValidator(_one_of_each)] | None = None  # by pool
    family: Id | None = None
    wait: Amount | None = None  # before any operation that comes after this one
    pausable: bool | None = None
    follows: OneOrMore[Step] | None = None  # by default, the step before
    after: Predecessors | None = None


Routing = Annotated[list[Operation], Field(min_length=1)]


class Product(Record):
    id: Id
    operations: Routing
    family: Id | None = None


class Job(Record):
    id: Id
    operations: Routing | None = None
    product: Id | None = None
    quantity: Annotated[Amount, Field(gt=0)] = 1
    family: Id | None = None
    release: Moment | None = None
    due: Moment | None = None
    priority: Amount = 1
    after: Predecessors | None = None

    @model_validator(mode="after")
    def _has_one_routing(self) -> Self:
        if (self.operations is None) == (self.product is None):
            raise ValueError("give either operations or a product")
        return self


class Setup(Record):
    """A family that is left out stands for any other."""

    previous: Id | None = None
    next: Id | None = None
    time: Amount
    machines: SomeNames | None = None


class Transport(Record):
    """A machine that is left out stands for any other."""

    origin: Id | None = None
    destination: Id | None = None
    time: Amount


class Objective(Record):
    makespan: Amount = 0
    tardiness: Amount = 0

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, value: Any) -> Any:
        return {value.strip().lower(): 1} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _weighs_something(self) -> Self:
        if not self.makespan and not self.tardiness:
            raise ValueError("give makespan or tardiness a weight above 0")
        return self


class Pin(Record):
    job: Id
    step: Step
    machine: Id
    start: Moment | None = None
    end: Moment | None = None


class Placement(Record):
    job: Id
    step: Step
    machine: Id
    start: Moment
    end: Moment


def shown(moment: float | datetime.date) -> str:
    if isinstance(moment, datetime.datetime):
        return f"{moment:%Y-%m-%d %H:%M:%S}".removesuffix(":00")
    return str(moment) if isinstance(moment, datetime.date) else f"{round(moment, 6):.15g}"


class ShopPlan(Record):
    operations: list[Placement] = Field(default_factory=list)

    def describe(self) -> list[str]:
        """A summary, then each machine's operations in the plan's order."""
        lines = defaultdict(list)
        for each in self.operations:
            lines[each.machine].append(f"{each.job}/{each.step} at {shown(each.start)}")
        names = sorted(lines, key=lambda name: (len(name), name))
        summary = f"{len(self.operations)} operations on {len(lines)} machines"
        return [summary, *(f"{name}: {', '.join(lines[name])}" for name in names)]


class Shop(Problem):
    kind: ClassVar[str] = "shop"

    start: Moment | None = None  # the date and time that numbers count from
    unit: Unit = "minutes"
    now: Moment | None = None
    objective: Objective | None = None  # by default, tardiness if a job is due, or else makespan
    machines: list[Machine] = Field(min_length=1, max_length=MOST_MACHINES)
    pools: list[Pool] = Field(default_factory=list, max_length=MOST_MACHINES)
    calendars: list[Calendar] = Field(default_factory=list)
    products: list[Product] = Field(default_factory=list)
    jobs: list[Job] = Field(min_length=1, max_length=MOST_OPERATIONS)
    setups: list[Setup] = Field(default_factory=list)
    transport: list[Transport] = Field(default_factory=list)
    pins: list[Pin] = Field(default_factory=list)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        from .check import require_possible_pins  # which read these records
        from .rules import Rules

        for kind in ("machines", "pools", "calendars", "products", "jobs"):
            require_unique(kind, (record.id for record in getattr(self, kind)))
        if not self.weights.makespan and all(job.due is None for job in self.jobs):
            raise ValueError("the objective is tardiness, but no job has a due date")
        require_possible_pins(Rules(self))
        return self

    @property
    def weights(self) -> Objective:
        """The objective, or its default."""
        dated = any(job.due is not None for job in self.jobs)
        return self.objective or Objective(makespan=1 - dated, tardiness=int(dated))

    @property
    def is_plain(self) -> bool:
        """Whether its cost is the longest path through chains of steps and lines on machines."""
        routings = (
            each.operations or [] for records in (self.jobs, self.products) for each in records
        )
        due = self.weights.tardiness and any(job.due is not None for job in self.jobs)
        return not (
            due
            or self.transport
            or any(job.after for job in self.jobs)
            or any(pin.start is not None for pin in self.pins)
            or any(each.calendar or each.closed or each.changeover for each in self.machines)
            or any(
                step.needs or step.after or step.follows is not None
                for routing in routings
                for step in routing
            )
        )

    def replanned(
        self, plan: ShopPlan | Result[ShopPlan], now: float | datetime.date | str, **changes: Any
    ) -> Self:
        """The same shop from `now` on, with the work and the setups that `plan` has begun by then.

        `changes` replace fields, such as `jobs`. A pin that has a start overrides the plan.
        """
        from .replanning import replanned  # which reads these records

        plan = plan if isinstance(plan, ShopPlan) else plan.plan
        return self.from_dict(replanned(self, plan, now, changes))
