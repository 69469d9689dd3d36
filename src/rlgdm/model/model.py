"""A trained model: its folder on disk, and inference in NumPy."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from rlgdm.arrays import Singles
from rlgdm.errors import InputError
from rlgdm.files.disk import naming, read_bytes, read_text, write_atomically
from rlgdm.files.documents import parse_document

from .forward import Summary, encode, joint_values, recover_nodes
from .graph import Graph, Level, LevelType
from .weights import Backbone, Sizes, initial_weights, shapes

VERSION = 1
WEIGHTS_FILE, SETTINGS_FILE = "weights.safetensors", "settings.json"
MARK = ".q.importance"  # ends the name of a weight that every level has


def _levels_in(weights: Iterable[str]) -> list[str]:
    found = {name.removesuffix(MARK) for name in weights if name.endswith(MARK)}
    return [*(level for level in LevelType if level in found), *sorted(found - set(LevelType))]


@dataclass(frozen=True)
class Model:
    """Holds any set of whole level types, so that a model outlives the arrival of new ones."""

    sizes: Sizes
    weights: dict[str, Singles]
    training: dict[str, Any] = field(default_factory=dict)  # the settings and seed that made it

    @classmethod
    def untrained(
        cls, sizes: Sizes, generator: np.random.Generator, levels: Iterable[str] = LevelType
    ) -> Self:
        return cls(sizes, initial_weights(sizes, generator, levels))

    @property
    def levels(self) -> list[str]:
        return _levels_in(self.weights)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        settings_path, weights_path = Path(folder, SETTINGS_FILE), Path(folder, WEIGHTS_FILE)
        with naming(settings_path):
            settings = parse_document(read_text(settings_path), VERSION)
            sizes = Sizes.from_dict(settings.get("sizes"))
        with naming(weights_path):
            try:
                weights = load(read_bytes(weights_path))
            except (SafetensorError, KeyError) as error:
                raise InputError(f"not a safetensors file that can be read ({error})") from None
            wanted = shapes(sizes, _levels_in(weights) or LevelType)
            for name in wanted | weights:
                found = weights[name].shape if name in weights else None
                if found != wanted.get(name):
                    fault = f"{name} has shape {found}, not {wanted.get(name)}"
                    raise InputError(f"does not fit its settings: {fault}")
                if weights[name].dtype != np.float32 or not np.isfinite(weights[name]).all():
                    raise InputError(f"{name} must hold finite 32-bit numbers")
        return cls(sizes, weights, settings.get("training", {}))

    def save(self, folder: str | Path) -> None:
        settings = {"version": VERSION, "sizes": self.sizes.model_dump(), "training": self.training}
        Path(folder).mkdir(parents=True, exist_ok=True)
        write_atomically(Path(folder, WEIGHTS_FILE), save(self.weights))
        write_atomically(Path(folder, SETTINGS_FILE), json.dumps(settings, indent=2) + "\n")

    def embed(self, level: str, graph: Graph) -> Singles:
        if level + MARK not in self.weights:
            raise InputError(
                f"the model has no {level} level; train one with "
                "`rlgdm train FOLDER --base MODEL`, or use the controller `rule`"
            )
        if self.sizes.backbone == Backbone.NONE:
            return np.zeros((len(graph.nodes), self.sizes.node_width), np.float32)
        embeddings: Singles = encode(self.weights, level, graph, self.sizes.layers)
        return embeddings

    def prior(self, level: str, graph: Graph) -> Singles:
        """For each node, the probability that the solved instance chooses it."""
        odds = recover_nodes(self.weights, level, self.embed(level, graph))
        return np.asarray(0.5 + 0.5 * np.tanh(odds / 2), np.float32)

    def summarise(self, levels: Sequence[Level]) -> list[Summary]:
        """Encode each level, and pool it by subproblem and by action."""
        summaries, above = [], np.empty(0, np.float32)
        for level in levels:
            own = self.embed(level.type, level.graph)
            inherited = np.zeros_like(own) if level.parents is None else above[level.parents]
            members = np.concatenate([level.parts, level.touched])
            pooled = members @ np.hstack([own, inherited]) / np.maximum(members.sum(1), 1)[:, None]
            parts = len(level.parts)
            shares = np.full(parts, 1 / parts, np.float32)
            summaries.append(Summary(pooled[:parts], pooled[parts:], shares))
            above = own
        return summaries

    def values(
        self, stack: Sequence[str], summaries: Sequence[Summary], features: Singles
    ) -> Singles:
        """Q_joint for each action, given each level's type and summary."""
        values: Singles = joint_values(self.weights, stack, summaries, features)
        return values


@cache
def shipped_model() -> Model:
    return Model.load(Path(__file__).parent / "shipped")


ModelSource = Model | str | Path | None


def model_from(source: ModelSource) -> Model:
    """A model, its folder, or None for the shipped one."""
    if isinstance(source, Model):
        return source
    return shipped_model() if source is None else Model.load(source)
