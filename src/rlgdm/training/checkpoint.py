"""A training run's folder: its checkpoint, its curves, and at last its model."""

import io
import json
import pickle
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rlgdm.engine.curriculum import Curriculum
from rlgdm.errors import InputError
from rlgdm.files.disk import naming, require_writable, write_atomically
from rlgdm.model.graph import LevelType
from rlgdm.model.model import SETTINGS_FILE, WEIGHTS_FILE, Model

from .settings import Settings

CHECKPOINT_FILE, CURVES_FILE = "checkpoint.pt", "curves.jsonl"
SAVE_SECONDS = 15.0


class Run:
    """The weights and optimiser of a run, resumed from its folder if it was cut short."""

    def __init__(
        self,
        folder: Path,
        settings: Settings,
        device: torch.device,
        curriculum: Curriculum,
        base: Model | None,
    ) -> None:
        self._folder, self._settings, self._saved_at = folder, settings, time.monotonic()
        levels = dict.fromkeys(
            [*LevelType, *(each for course in curriculum for each in course.teachers)]
        )
        untrained = Model.untrained(settings.sizes, np.random.default_rng(settings.seed), levels)
        self._training = settings.model_dump(exclude={"sizes"})
        self._digest = "".join(course.digest for course in curriculum)
        inherited, tunes = base.weights if base else {}, any(course.tunes for course in curriculum)
        self._frozen = {
            name: each for name, each in inherited.items() if not (tunes and ".q." in name)
        }
        if base:
            self._training["base"] = base.training
        self.weights = {
            name: torch.tensor(array, device=device, requires_grad=name not in self._frozen)
            for name, array in (untrained.weights | inherited).items()
        }
        self._optimiser = torch.optim.Adam(self.weights.values(), foreach=True)
        self.done: dict[str, int] = {}  # steps, by stage
        self._curves: list[dict[str, Any]] = []
        self._figures: dict[str, list[float]] = defaultdict(list)
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
            if (folder / CHECKPOINT_FILE).exists():
                self._resume()
            elif any(
                (folder / name).exists() for name in (WEIGHTS_FILE, SETTINGS_FILE, CURVES_FILE)
            ):
                raise InputError("already holds a model; choose another folder")
        require_writable(folder / CHECKPOINT_FILE)

    def _resume(self) -> None:
        try:
            saved = torch.load(self._folder / CHECKPOINT_FILE, "cpu", weights_only=True)
        except pickle.UnpicklingError, RuntimeError, EOFError:
            raise InputError(f"{CHECKPOINT_FILE} is damaged; delete it to start again") from None
        if saved["settings"] != self._settings.model_dump_json():
            raise InputError("holds an unfinished run with other settings; choose another folder")
        if saved["digest"] != self._digest:
            raise InputError(
                "holds an unfinished run on other problems or another time; choose another folder"
            )
        if saved["weights"].keys() != self.weights.keys():
            raise InputError("holds an unfinished run of other levels; choose another folder")
        frozen = {name: each for name, each in saved["weights"].items() if not each.requires_grad}
        if frozen.keys() != self._frozen.keys() or not all(
            np.array_equal(frozen[name].numpy(), array) for name, array in self._frozen.items()
        ):
            raise InputError("holds an unfinished run with another base; choose another folder")
        for name, weight in self.weights.items():
            weight.data.copy_(saved["weights"][name])
        self._optimiser.load_state_dict(saved["optimiser"])
        self.done, self._curves = saved["done"], saved["curves"]

    def descend(self, loss: Tensor, figures: dict[str, float], fraction: float) -> None:
        """One step of Adam. Its rate falls over the second half of the stage."""
        for group in self._optimiser.param_groups:
            group["lr"] = self._settings.learning_rate * min(2.05 - 2 * fraction, 1)
        self._optimiser.zero_grad()
        if loss.requires_grad:  # a batch may hold only the base's levels
            torch.autograd.backward(loss)
            self._optimiser.step()
        self.note(figures)

    def note(self, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            self._figures[name].append(value)

    def log(self, stage: str, step: int) -> None:
        """Add the means of the figures noted since the last row, and save now and then."""
        means = {name: round(fmean(values), 5) for name, values in self._figures.items()}
        self._curves.append({"stage": stage, "step": step, **means})
        self._figures.clear()
        self.done[stage] = step
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        state = {
            "settings": self._settings.model_dump_json(),
            "digest": self._digest,
            "weights": self.weights,
            "optimiser": self._optimiser.state_dict(),
            "done": self.done,
            "curves": self._curves,
        }
        torch.save(state, content := io.BytesIO())
        write_atomically(self._folder / CHECKPOINT_FILE, content.getvalue())
        rows = "".join(json.dumps(row) + "\n" for row in self._curves)
        write_atomically(self._folder / CURVES_FILE, rows)
        self._saved_at = time.monotonic()

    def model(self) -> Model:
        arrays = {name: each.detach().cpu().numpy().copy() for name, each in self.weights.items()}
        return Model(self._settings.sizes, arrays, self._training)

    def finish(self) -> Model:
        model = self.model()
        model.save(self._folder)
        (self._folder / CHECKPOINT_FILE).unlink()
        return model
