"""An assignment problem and its plan, in the user's own ids and units."""

from typing import Annotated, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from rlgdm.errors import InputError
from rlgdm.problems.family import Problem
from rlgdm.records import Id, Number, Record, require_unique

MOST_A_SIDE = 1_000  # agents or tasks: the exact solve is cubic, and cannot be cut short


class Agent(Record):
    id: Id
    costs: Annotated[list[Number], Field(max_length=MOST_A_SIDE)]  # in the tasks' order


class LinearAssignment(Problem):
    """Everyone on the smaller side is paired, and no one twice."""

    kind: ClassVar[str] = "assignment"

    tasks: Annotated[list[Id], Field(min_length=1, max_length=MOST_A_SIDE)]
    agents: Annotated[list[Agent], Field(min_length=1, max_length=MOST_A_SIDE)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require_unique("tasks", self.tasks)
        require_unique("agents", (agent.id for agent in self.agents))
        for agent in self.agents:
            if len(agent.costs) != len(self.tasks):
                raise ValueError(f"agent {agent.id} needs {len(self.tasks)} costs, one a task")
        return self

    @classmethod
    def from_arrays(cls, *, costs: ArrayLike) -> Self:
        """`costs` has a row for each agent (A1, A2 …) and a column for each task (T1, T2 …)."""
        table = costs if isinstance(costs, np.ndarray) else np.asarray(costs, object)
        if table.ndim != 2:
            raise InputError("costs must have a row for each agent and a column for each task")
        if max(table.shape) > MOST_A_SIDE:
            raise InputError(f"costs may have at most {MOST_A_SIDE:,} agents and as many tasks")
        agents = [{"id": f"A{row}", "costs": each} for row, each in enumerate(table.tolist(), 1)]
        tasks = [f"T{column + 1}" for column in range(table.shape[1])]
        return cls.from_dict({"tasks": tasks, "agents": agents})


class Pair(Record):
    agent: Id
    task: Id


class AssignmentPlan(Record):
    pairs: list[Pair] = Field(default_factory=list)

    def describe(self) -> list[str]:
        """A summary, then a line for each pair."""
        lines = [f"{pair.agent}: {pair.task}" for pair in self.pairs]
        return [f"{len(lines)} pair{'s' * (len(lines) != 1)}", *lines]
