"""Everything that decides a training run. It is saved beside the weights."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from rlgdm.engine.curriculum import Regime
from rlgdm.model.weights import Sizes
from rlgdm.records import Amount, Record

Share = Annotated[float, Field(ge=0, le=1)]


class Schedule(StrEnum):
    LINEAR = "linear"
    COSINE = "cosine"
    EXPONENTIAL = "exponential"


class Settings(Record):
    seed: NonNegativeInt = 0
    sizes: Sizes = Field(default_factory=Sizes)
    learning_rate: PositiveFloat = 1e-3
    regime: Regime = Regime.COMPOSED

    # Algorithm 1, for each level type
    lessons: PositiveInt = 1500  # solved instances
    pretrain_steps: NonNegativeInt = 3000
    lessons_per_step: PositiveInt = 4
    diffusion_steps: PositiveInt = 6
    noise_range: tuple[PositiveFloat, PositiveFloat] = (0.05, 1.0)  # σ_min and σ_max
    schedule: Schedule | None = None  # a fixed one, in place of the adaptive choice
    gain_thresholds: tuple[Amount, Amount] = (0.05, 0.1)
    smoothness: Amount = 0.1  # μ
    diffusion_weight: Amount = 0.1  # of Eq. 7, beside the recovery loss

    # Algorithm 2
    episodes: NonNegativeInt = 500  # problems, each searched by the rule and by the learner
    elementary: bool = False  # whether all of them use the paper's edits, and not just some
    time_factor: PositiveFloat = 1.0  # on the limit of each that runs against the clock
    updates_per_episode: PositiveInt = 40
    replay_capacity: PositiveInt = 10_000
    batch: PositiveInt = 64
    discount: Share = 0.99  # γ, for each hundredth of a run
    return_steps: PositiveInt = 8
    target_period: PositiveInt = 200  # updates between copies to the target network
    exploration: tuple[Share, Share] = (1.0, 0.1)  # ε, from the first episode to the last
    penalty: Amount = 5.0  # λ
    imitation: tuple[Amount, Amount] = (1.0, 0.3)  # the margin loss's weight, first and last
    margin: Amount = 0.1
