"""Rosters with their rows shuffled, and their weights scaled or spread, beside the originals."""

import numpy as np
from public import THREADS, cases, parser

import rlgdm
from rlgdm.measuring import paired

SPREAD = 1e7  # so that a weight of 100 becomes 10⁹


def shuffled(document, generator):
    lists = ("shifts", "staff", "cover", "leave", "requests")
    return document | {key: generator.permutation(document[key]).tolist() for key in lists}


def reweighted(document, change):
    def row(record):
        return {key: change(value) if "weight" in key else value for key, value in record.items()}

    return document | {key: [*map(row, document[key])] for key in ("cover", "requests")}


FORMS = {
    "as given": lambda document, _: document,
    "shuffled": shuffled,
    "× 10⁻⁶": lambda document, _: reweighted(document, lambda weight: weight * 1e-6),
    "× 10⁷": lambda document, _: reweighted(document, lambda weight: weight * 1e7),
    "1 beside 10⁹": lambda document, _: reweighted(document, lambda w: w * SPREAD ** (w >= 100)),
}


def gap(case, form, seconds, seed):
    """By the original's weights, whatever the form that was solved."""
    document = FORMS[form](case.problem.model_dump(), np.random.default_rng(seed))
    result = rlgdm.solve(rlgdm.Ward.from_dict(document), seconds, seed=seed, threads=THREADS)
    verdict = rlgdm.check(case.problem, result)
    assert verdict.feasible, (case.path, form)
    return 100 * (verdict.cost / case.known - 1)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--time", type=float, default=3)
    arguments.add_argument("--seeds", type=int, nargs="+", default=[1])
    options = arguments.parse_args()
    problems, gaps = cases(options.shared, "Rosters 10–21"), {}
    for form in FORMS:
        gaps[form] = np.array(
            [[gap(case, form, options.time, seed) for seed in options.seeds] for case in problems]
        )
        print(
            f"| {form} | {gaps[form].mean():.3f}% | {paired(gaps[form] - gaps['as given'])} |",
            *gaps[form].mean(1).round(2),
            flush=True,
        )
