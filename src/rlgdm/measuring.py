"""Paired comparisons of costs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


class Paired(NamedTuple):
    mean: float
    low: float  # of the 95% t-interval
    high: float
    p_value: float  # of Wilcoxon's signed-rank test

    def __str__(self) -> str:
        return f"{self.mean:+z.3f} ({self.low:+z.3f} to {self.high:+z.3f})"


def paired(differences: ArrayLike) -> Paired:
    """By instance, then by seed. An instance's seeds are averaged first, and count as one."""
    table = np.asarray(differences, float)
    means = table.reshape(len(table), -1).mean(1).round(12)
    mean, half = float(means.mean()), stats.t.ppf(0.975, len(means) - 1) * stats.sem(means)
    p_value = float(stats.wilcoxon(means).pvalue) if means.any() else 1.0
    return Paired(mean, mean - float(half), mean + float(half), p_value)
