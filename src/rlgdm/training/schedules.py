"""The three noise schedules, and the information gain that switches between them (Eq. 6)."""

import math

import torch
from torch import Tensor

from .settings import Schedule


def noise_level(schedule: Schedule, fraction: float, low: float, high: float) -> float:
    """σ at `fraction` = t/T."""
    if schedule == Schedule.LINEAR:
        return low + fraction * (high - low)
    if schedule == Schedule.COSINE:
        return high * math.cos(math.pi * (1 - fraction) / 2)  # mirrored, to rise like the others
    return float(low * (high / low) ** fraction)


def schedule_for(gain: float, thresholds: tuple[float, float]) -> Schedule:
    if abs(gain) > thresholds[1]:
        return Schedule.EXPONENTIAL
    return Schedule.COSINE if abs(gain) > thresholds[0] else Schedule.LINEAR


def _entropy(embeddings: Tensor) -> Tensor:
    return -(embeddings.softmax(1) * embeddings.log_softmax(1)).sum(1)


@torch.no_grad()
def information_gain(previous: Tensor, current: Tensor, degrees: Tensor) -> float:
    """Eq. 6: the fall in the nodes' entropy, weighted by degree."""
    return float((degrees * (_entropy(previous) - _entropy(current))).sum() / degrees.sum())
