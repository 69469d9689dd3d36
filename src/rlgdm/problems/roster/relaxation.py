"""One thread's fractional roster: its first lines, its sweeps, and rounding it."""

import math
from typing import NamedTuple

import numpy as np

from rlgdm.arrays import Floats

from .data import MOST_SHIFTS
from .editor import Editor, Found
from .kernels import mixture as kernels
from .kernels.layout import Bytes
from .kernels.mixture import Mixture, Sweep
from .kernels.paths import LENIENT, NO_GUIDE, STRICT, USUAL, Scope, cheapest_line

LANES = 2_000  # up to which a path takes up the limits that it breaks
# Stiffness and hardness are shares of the instance's scale.
FIRST_STIFFNESS = 0.1  # so that the first lines already spread over the cover
STIFFENING = 2.0  # the least stiffness, over the hardness
SHUN = 10.0  # over the hardness
PRICING, THOROUGH = 0.5, 0.25  # the chances of a search for a line, and of all shifts in it
QUICK = Scope(1.0, 1, LANES, USUAL)
USUAL_BANDS, WIDE_BANDS = (Scope(width, MOST_SHIFTS, LANES, USUAL) for width in (1.0, 2.0))
# Each is tried in turn, for a person's first line.
FIRST_SCOPES = [
    *(Scope(width, 0, LANES, STRICT) for width in (1.0, 2.0, 4.0)),
    *(Scope(width, 0, LANES, USUAL) for width in (4.0, 1.0, math.inf)),
    *(Scope(width, 0, LANES, LENIENT) for width in (1.0, 4.0, math.inf)),
]


class Temper(NamedTuple):
    """How eagerly prices answer a shortage. Eager ones explore more, and settle less exactly."""

    stiffness: float = 0.012
    follow: float = 0.8


class Relaxation:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._instance, self._tables = (
            editor,
            editor.instance,
            editor.instance.working,
        )
        self.mixture = kernels.new_mixture(self._tables)
        stiffness = FIRST_STIFFNESS * self._instance.scale
        kernels.follow_prices(self._tables.sums, self.mixture, stiffness, 0.0)
        for person in editor.generator.permutation(self._instance.staff).tolist():
            kernels.mix_in(self._tables, self.mixture, person, self._first_line(person), 1.0)

    def _first_line(self, person: int) -> Bytes:
        paths, cost = self._editor.paths, self.prices(person)
        for scope in FIRST_SCOPES:
            if math.isfinite(cheapest_line(self._tables, paths, person, NO_GUIDE, scope)):
                self.mixture.lenient[person] = scope.strictness == LENIENT
                return paths.line
        self.mixture.lenient[person] = True
        return np.asarray(cost.argmin(1), np.uint8)

    def prices(self, person: int) -> Floats:
        """What each of the person's cells costs now. Valid until the next path is sought."""
        cost = self._editor.paths.cost
        kernels.price_cells(self._tables, self.mixture, cost, person, 0.0)
        return cost

    @property
    def sweeps(self) -> int:
        return int(self.mixture.position[1])

    @property
    def doubt(self) -> Floats:
        """The weight that each person has off their heaviest line."""
        return np.asarray(1 - self.mixture.weight.max(1))

    @property
    def lines(self) -> Bytes:
        """Each person's heaviest."""
        heaviest = self.mixture.weight.argmax(1)
        return np.asarray(self.mixture.lines[np.arange(len(heaviest)), heaviest])

    def rounded(self) -> Found:
        return self._editor.load(self.lines)

    def sweep(self, work: int, hardness: float, temper: Temper, wide: bool) -> None:
        scale, editor = self._instance.scale, self._editor
        stiffness, hardness = scale * max(temper.stiffness, STIFFENING * hardness), scale * hardness
        search = PRICING, THOROUGH, QUICK, WIDE_BANDS if wide else USUAL_BANDS
        sweep = Sweep(stiffness, hardness, SHUN * hardness, temper.follow, *search)
        kernels.sweep_people(
            self._tables, self.mixture, editor.paths, editor.ledger, sweep, work, editor.rng
        )

    def remember(self, lines: Bytes) -> None:
        """Add a roster's lines to people's choices, with no weight."""
        for person, line in enumerate(lines):
            kernels.mix_in(self._tables, self.mixture, person, line, 0.0)

    def saved(self) -> Mixture:
        return Mixture._make(array.copy() for array in self.mixture)

    def restore(self, saved: Mixture) -> None:
        sweeps = self.sweeps
        for array, old in zip(self.mixture, saved, strict=True):
            np.asarray(array)[...] = old
        self.mixture.position[1] = sweeps
