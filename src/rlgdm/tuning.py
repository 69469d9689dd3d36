"""Fine-tuning a model's Q-heads on a user's own problems, and measuring whether that helped."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np

from .api import solve
from .engine.curriculum import Course, Episode
from .errors import InputError
from .files.disk import write_atomically
from .measuring import Paired, paired
from .model.model import Model, ModelSource, model_from
from .problems.family import Problem
from .problems.loading import starter
from .training.settings import Settings
from .training.train import Report, train

FEWEST, HELD_OUT_SHARE, SEEDS = 6, 1 / 3, 3
LEAST_HELD_OUT = 3
SECONDS = 1.0  # for each search
# Gentler than a first training, since the heads already choose well.
TUNING = {
    "episodes": 100,
    "learning_rate": 3e-4,
    "exploration": (0.3, 0.1),
    "imitation": (0.3, 0.1),
}
REPORT_FILE = "held-out.txt"


@dataclass(frozen=True)
class Tuning:
    model: Model
    held_out: list[int]  # positions among the problems
    feasible: dict[str, int]  # runs, for each contender
    # The tuned model's cost above the base's and the rule's, as a percentage of the dearer.
    # None where too few problems had feasible plans from both.
    changes: dict[str, Paired | None]

    @property
    def verdict(self) -> str:
        change, lost = self.changes["base"], self.feasible["base"] - self.feasible["tuned"]
        if lost > 0:
            return "tuning lost feasible plans; keep the base"
        if change and change.low > 0:
            return "tuning made the plans dearer; keep the base"
        if change and change.high < 0:
            return "tuning helped"
        return "tuning was not shown to help"

    def describe(self) -> list[str]:
        runs = SEEDS * len(self.held_out)
        lines = [f"{self.verdict}, on {len(self.held_out)} problems that it never saw"]
        lines += [
            f"  cost against the {name}, in % with its 95% interval: {change or 'too few plans'}"
            for name, change in self.changes.items()
        ]
        counts = ", ".join(f"{name} {count}" for name, count in self.feasible.items())
        return [*lines, f"  feasible runs of {runs}: {counts}"]


def _split(problems: Sequence[Problem], seed: int) -> tuple[list[int], list[int]]:
    """Into those to learn from and those to hold out. A copy of a problem counts once."""
    distinct = [at for at, problem in enumerate(problems) if problem not in problems[:at]]
    if len(distinct) < FEWEST:
        raise InputError(f"tuning needs {FEWEST} different problems (found {len(distinct)})")
    order = np.random.default_rng(seed).permutation(distinct).tolist()
    count = max(round(HELD_OUT_SHARE * len(order)), LEAST_HELD_OUT)
    return sorted(order[count:]), sorted(order[:count])


def _change(tuned: np.ndarray, other: np.ndarray) -> Paired | None:
    """Costs are by problem and seed, and are NaN where a plan breaks a rule."""
    percentages = 100 * (tuned - other) / np.maximum(abs(tuned), abs(other)).clip(min=1e-12)
    rows = [row[np.isfinite(row)] for row in percentages]
    means = [row.mean() for row in rows if len(row)]
    return paired(means) if len(means) > 1 else None


def _digest(problems: Sequence[Problem], time_limit: float) -> str:
    """A composed problem is code, and is known by its levels' items."""
    digest = sha256(repr(time_limit).encode())
    for problem in problems:
        text = problem.model_dump_json(fallback=lambda each: repr(getattr(each, "items", None)))
        digest.update(text.encode())
    return digest.hexdigest()


def _judged(
    model: Model,
    base: Model,
    problems: Sequence[Problem],
    held_out: list[int],
    seconds: float,
    report: Report,
) -> Tuning:
    contenders = {"tuned": (model, "learned"), "base": (base, "learned"), "rule": (base, "rule")}
    costs = {name: np.zeros((len(held_out), SEEDS)) for name in contenders}
    for done, (row, seed) in enumerate(np.ndindex(len(held_out), SEEDS), 1):
        problem = problems[held_out[row]]
        for name, (weights, controller) in contenders.items():  # in turn, to meet the same load
            result = solve(problem, seconds, seed=seed, model=weights, controller=controller)
            costs[name][row, seed] = result.cost if result.feasible else np.nan
        report("measuring", done, len(held_out) * SEEDS)
    feasible = {name: int(np.isfinite(each).sum()) for name, each in costs.items()}
    changes = {name: _change(costs["tuned"], costs[name]) for name in ("base", "rule")}
    return Tuning(model, held_out, feasible, changes)


def fine_tune(
    problems: Sequence[Problem],
    folder: str | Path,
    *,
    base: ModelSource = None,
    time_limit: float = SECONDS,
    settings: Settings | None = None,
    report: Report = lambda stage, done, total: None,
    cluster: str | None = None,
) -> Tuning:
    """Tune `base` (by default the shipped model) into `folder`, on two thirds of the problems.

    The rest are then solved by it, by the base and by the rule, each for `time_limit` seconds.
    """
    base, given = model_from(base), settings or Settings()
    chosen = Settings.from_dict(TUNING | given.model_dump(exclude_unset=True))
    taught, held_out = _split(problems, chosen.seed)
    for at, problem in enumerate(problems):
        # Also finds a fault in the limit or the base, and loads the kernels, before any training.
        first = solve(problem, time_limit, model=base, threads=1, callback=lambda _: True)
        if first.reasons:
            raise InputError(f"problem {at + 1} has no plan: {first.reasons[0]}")

    def episode(generator: np.random.Generator) -> Episode:
        problem = problems[int(generator.choice(taught))]
        return Episode(partial(starter, problem, False), seconds=time_limit)

    judged: list[Tuning] = []

    def judge(model: Model) -> None:
        judged.append(_judged(model, base, problems, held_out, time_limit, report))
        write_atomically(Path(folder, REPORT_FILE), "\n".join(judged[0].describe()) + "\n")

    course = Course("tuning", {}, episode, True, _digest(problems, time_limit))
    train([course], Path(folder), chosen, report, base, cluster, judge)
    return judged[0]
