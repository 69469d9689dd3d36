"""Algorithm 2: the Q-heads, adapters and level weights learn from replayed transitions."""

from collections import deque
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot, smooth_l1_loss

from rlgdm.model.forward import Summary, Weights, joint_values

from .experience import Sight, Transition
from .settings import Settings


class Replay:
    def __init__(self, capacity: int) -> None:
        self._transitions: deque[Transition] = deque(maxlen=capacity)
        self._by_stack: dict[object, list[Transition]] = {}

    def __len__(self) -> int:
        return len(self._transitions)

    def extend(self, transitions: Sequence[Transition]) -> None:
        self._transitions.extend(transitions)
        self._by_stack = {}
        for transition in self._transitions:
            self._by_stack.setdefault(transition.sight.stack, []).append(transition)

    def sample(self, size: int, generator: np.random.Generator) -> list[Transition]:
        """A batch with one stack of levels. Every transition is as likely as any other."""
        alike = self._by_stack[self._transitions[generator.integers(len(self))].sight.stack]
        return [alike[index] for index in generator.integers(len(alike), size=size)]


def _padded(arrays: Sequence[np.ndarray], device: torch.device) -> Tensor:
    block = np.zeros((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), np.float32)
    for row, array in zip(block, arrays, strict=True):
        row[: len(array)] = array
    return torch.as_tensor(block, device=device)


class Sights:
    """A batch of states, padded to the most actions that any has."""

    def __init__(self, sights: Sequence[Sight], device: torch.device) -> None:
        self._stack = sights[0].stack
        self._features = _padded([sight.features for sight in sights], device)
        self._padding = ~self._features.any(-1)  # a real action always has a kind
        self._summaries = [
            Summary(*(_padded(column, device) for column in zip(*level, strict=True)))
            for level in zip(*(sight.summaries for sight in sights), strict=True)
        ]

    def values(self, weights: Weights) -> Tensor:
        values: Tensor = joint_values(weights, self._stack, self._summaries, self._features)
        return values.masked_fill(self._padding, -torch.inf)


def q_loss(
    weights: Weights,
    target: Weights,
    batch: Sequence[Transition],
    imitation: float,
    settings: Settings,
    device: torch.device,
) -> tuple[Tensor, dict[str, float]]:
    """Double Q-learning on Q_joint, and a margin by which the rule's action should lead."""
    rows = torch.arange(len(batch), device=device)
    actions, advice = torch.tensor([(t.action, t.sight.advice) for t in batch], device=device).T
    rewards, discounts = (
        torch.tensor([(t.reward, t.discount) for t in batch], device=device).float().T
    )
    with torch.no_grad():
        later = Sights([transition.later for transition in batch], device)
        returns = rewards + discounts * later.values(target)[rows, later.values(weights).argmax(1)]
    values = Sights([transition.sight for transition in batch], device).values(weights)
    temporal = smooth_l1_loss(values[rows, actions], returns)
    handicap = settings.margin * (1 - one_hot(advice, values.shape[1]))
    margin = ((values + handicap).amax(1) - values[rows, advice]).mean()
    figures = {
        "td_loss": temporal.item(),
        "margin_loss": margin.item(),
        "agreement": float((values.argmax(1) == advice).float().mean()),
    }
    return temporal + imitation * margin, figures
