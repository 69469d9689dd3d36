import math

import pytest
import torch

from rlgdm.engine.state import Score
from rlgdm.training.experience import Step, gap, transitions
from rlgdm.training.pretrain import diffusion_loss
from rlgdm.training.schedules import information_gain, noise_level, schedule_for
from rlgdm.training.settings import Schedule, Settings


def test_eq_6_by_hand():
    # The first node goes from (1/2, 1/2) to (3/4, 1/4): 0.693147 - 0.562335 nats.
    # The second does not change. Their degrees are 3 and 1.
    previous = torch.tensor([[0.0, 0.0], [1.0, 2.0]])
    current = torch.tensor([[math.log(3), 0.0], [1.0, 2.0]])
    gain = information_gain(previous, current, torch.tensor([3, 1]))
    assert gain == pytest.approx(0.75 * 0.130812, abs=1e-6)


def test_eq_7_by_hand_with_no_gradient_through_the_target():
    clean = torch.tensor([[1.0, 2.0]], requires_grad=True)
    current = torch.tensor([[2.0, 4.0]], requires_grad=True)
    loss = diffusion_loss(clean, torch.tensor([[2.0, 1.0]]), current, smoothness=0.5)
    assert loss.item() == pytest.approx(((1 + 4) + 0.5 * (0 + 9)) / 2)
    loss.backward()
    assert clean.grad is None
    assert current.grad.tolist() == [[1.0, 3.5]]


@pytest.mark.parametrize(
    ("gain", "schedule"),
    [
        (0.05, "linear"),
        (0.06, "cosine"),
        (-0.1, "cosine"),
        (0.11, "exponential"),
        (-1, "exponential"),
    ],
)
def test_the_size_of_the_gain_picks_the_schedule(gain, schedule):
    assert schedule_for(gain, (0.05, 0.1)) == schedule


@pytest.mark.parametrize(
    ("schedule", "levels"),
    [
        (Schedule.LINEAR, [0.25, 0.625, 1]),
        (Schedule.COSINE, [0, 0.5**0.5, 1]),
        (Schedule.EXPONENTIAL, [0.25, 0.5, 1]),
    ],
)
def test_every_schedule_rises(schedule, levels):
    assert [noise_level(schedule, t, 0.25, 1) for t in (0, 0.5, 1)] == pytest.approx(levels)


def test_eq_9_adds_the_weighted_violation_to_the_cost():
    assert gap(Score(0.02, 110), Score(0, 100), penalty=5) == pytest.approx(0.1 + 0.1)


def test_returns_are_discounted_by_work_and_end_with_the_run():
    costs = [Score(0, 100 + 0.5 * math.sinh(2 * badness)) for badness in (3, 2, 2, 0)]
    steps = [
        Step(i, 0, costs[i], costs[i + 1], share) for i, share in enumerate([0.02, 0.01, 0.01])
    ]
    first, second, _ = transitions(steps, costs[-1], Settings(discount=0.5, return_steps=2))
    assert (first.reward, first.discount, first.later) == pytest.approx((1, 0.125, 2))
    assert (second.reward, second.discount) == pytest.approx((0 + 0.5 * 2, 0))
