"""Contenders solving the same instances in turn. Finished runs are kept, so a rerun goes on."""

import json
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
from echelons import networks
from practice import MAKERS, practice
from public import SETS, SHOPS, THREADS, TWO_ECHELONS, Case, cases, confirm

import rlgdm
from rlgdm.files.disk import write_atomically
from rlgdm.model.model import shipped_model
from rlgdm.problems.shop.generate import factory

GROUPS = {
    "networks": ("Prins 12", "Barreto", "Schneider"),
    "two-echelons": tuple(TWO_ECHELONS),
    "rosters": ("Rosters 1–9", "Rosters 10–21"),
    "shops": tuple(SHOPS),
}
GENERATED = {  # from seeds 1 to 12, which nothing was tuned or trained on
    "two-echelons-generated": lambda: networks(2),
    "three-echelons": lambda: networks(3),
    "factories": lambda: [factory(40, np.random.default_rng(seed)) for seed in range(1, 13)],
    **{f"practice-{family}": lambda family=family: practice(family) for family in MAKERS},
}


def instances(shared, name):
    """`Taillard/8` is every eighth."""
    name, _, stride = name.partition("/")
    if name in GENERATED:
        problems = enumerate(GENERATED[name](), 1)
        return [Case(Path(str(number)), None, problem, None) for number, problem in problems]
    parts = [name] if name in SETS else GROUPS[name]
    return [case for part in parts for case in cases(shared, part)][:: int(stride or 1)]


class Run(NamedTuple):
    cost: float  # NaN if the plan breaks a rule
    seconds: float
    steps: int
    departures: int
    deciding: float
    repaired: bool
    trace: list  # the seconds, the step and the cost of each improvement


def _run(case, seed, options, refereed):
    result = rlgdm.solve(case.problem, seed=seed, **{"threads": THREADS} | options)
    if refereed and result.feasible:
        confirm(case, result)
    said, trace = result.statistics, []
    for number, step in enumerate(said.history, 1):
        if step.cost is not None and (not trace or step.cost < trace[-1][2]):
            trace.append((step.seconds, number, step.cost))
    cost = result.cost if result.feasible else np.nan
    return Run(
        cost, result.seconds, said.steps, said.departures, said.deciding, said.repaired, trace
    )


def _digest(contenders):
    models = [each.get("model") or shipped_model() for each in contenders.values()]
    weights = [model.weights[name].tobytes() for model in models for name in sorted(model.weights)]
    code = [path.read_bytes() for path in sorted(Path(rlgdm.__file__).parent.rglob("*.py"))]
    return sha256(b"".join([repr(list(contenders)).encode(), *weights, *code])).hexdigest()[:8]


class Runs:
    """By contender, then by instance and seed."""

    def __init__(self, shared, out, name, contenders, seeds, label, refereed=False, limit=None):
        """`label` tells these runs from others on the same set. `limit` gives a case's options."""
        self.cases = instances(shared, name)
        # Only runs that took turns with one another are paired, so any change starts afresh.
        path = out / "runs" / f"{name} {label} {_digest(contenders)}.json".replace("/", " by ")
        path.parent.mkdir(parents=True, exist_ok=True)
        kept = json.loads(path.read_text()) if path.exists() else {}
        self.runs = {contender: [] for contender in contenders}
        for row, case in enumerate(self.cases):
            known = len(kept)
            for seed in range(1, seeds + 1):
                for contender, options in contenders.items():  # in turn, to meet the same load
                    if (key := f"{contender} {row} {seed}") not in kept:
                        kept[key] = _run(case, seed, options | limit(case), refereed)
            for contender, rows in self.runs.items():
                rows.append([Run(*kept[f"{contender} {row} {s}"]) for s in range(1, seeds + 1)])
            if len(kept) > known:
                write_atomically(path, json.dumps(kept))

    def field(self, contender, name):
        return np.array([[getattr(run, name) for run in row] for row in self.runs[contender]])

    def lost(self, contender):
        return int(np.isnan(self.field(contender, "cost")).sum())

    def references(self):
        """Best-known values or, where there are none, the best of any run."""
        best = np.fmin.reduce(np.hstack([self.field(each, "cost") for each in self.runs]), axis=1)
        return np.array([case.known or least for case, least in zip(self.cases, best, strict=True)])

    def complete(self):
        """The instances on which every run is feasible, and from which a gap can be taken."""
        costs = np.hstack([self.field(each, "cost") for each in self.runs])
        return np.isfinite(costs).all(1) & (self.references() > 0)

    def gaps(self, rows=None, references=None):
        rows = self.complete() if rows is None else rows
        scale = (self.references() if references is None else references)[rows, None]
        return {each: 100 * (self.field(each, "cost")[rows] / scale - 1) for each in self.runs}

    def share(self, contender, part, whole):
        return self.field(contender, part).sum() / self.field(contender, whole).sum()


def timed(shared, out, name, contenders, seconds, seeds, **options):
    label = " ".join([f"{seconds:g} s", *map(str, options.values())])
    limit = {"time_limit": seconds} | options
    return Runs(shared, out, name, contenders, seeds, label, limit=lambda case: limit)


def table(title, headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    text = "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
    print(f"\n{title}\n\n{text}", flush=True)
