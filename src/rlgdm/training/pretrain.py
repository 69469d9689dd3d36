"""Algorithm 1: an encoder learns to recover solved instances through forward diffusion."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from rlgdm.engine.curriculum import Lesson
from rlgdm.model.forward import Weights, encode, normalised, propagate, recover_edges, recover_nodes

from .schedules import information_gain, noise_level, schedule_for
from .settings import Schedule, Settings


class TensorGraph(NamedTuple):
    nodes: Tensor
    neighbours: Tensor
    edges: Tensor


class Batch(NamedTuple):
    """Several lessons as one graph of separate pieces."""

    graphs: list[TensorGraph]
    labelled: Tensor  # the nodes that `chosen_nodes` speaks of
    chosen_nodes: Tensor
    chosen_edges: Tensor


def gather(lessons: Sequence[Lesson], device: torch.device) -> Batch:
    def joined(arrays: list[np.ndarray]) -> Tensor:
        return torch.as_tensor(np.concatenate(arrays), device=device)

    starts = np.cumsum([0, *(len(lesson.graphs[0].nodes) for lesson in lessons[:-1])])
    placed = list(zip(lessons, starts, strict=True))
    graphs = [
        TensorGraph(
            joined([lesson.graphs[step].nodes for lesson in lessons]),
            joined([lesson.graphs[step].neighbours + start for lesson, start in placed]),
            joined([lesson.graphs[step].edges for lesson in lessons]),
        )
        for step in range(len(lessons[0].graphs))
    ]
    return Batch(
        graphs,
        joined([np.arange(len(lesson.chosen_nodes)) + start for lesson, start in placed]),
        joined([lesson.chosen_nodes for lesson in lessons]).float(),
        joined([lesson.chosen_edges for lesson in lessons]).float(),
    )


def diffusion_loss(clean: Tensor, previous: Tensor, current: Tensor, smoothness: float) -> Tensor:
    """Eq. 7, as a mean over nodes and dimensions. No gradient flows through the target."""
    reconstruction = (clean.detach() - current).square().mean()
    return reconstruction + smoothness * (current - previous).square().mean()


def recovery_loss(
    weights: Weights, level: str, batch: Batch, step: int, embeddings: Tensor
) -> Tensor:
    nodes = recover_nodes(weights, level, embeddings)[batch.labelled]
    edges = recover_edges(weights, level, batch.graphs[step], embeddings)
    return cross_entropy(nodes, batch.chosen_nodes) + cross_entropy(edges, batch.chosen_edges)


def forward_diffusion(
    weights: Weights, level: str, batch: Batch, settings: Settings, generator: torch.Generator
) -> tuple[Tensor, dict[str, float]]:
    """Lines 3 to 12 of Algorithm 1. Returns the loss, and figures for the log."""
    layers, steps = settings.sizes.layers, len(batch.graphs) - 1
    neighbours = batch.graphs[0].neighbours
    degrees = neighbours.shape[1] + neighbours.flatten().bincount(minlength=len(neighbours))
    with torch.no_grad():
        previous = propagate(weights, level, batch.graphs[0], [0.0] * layers)
        clean = normalised(previous)
    schedule, used, recovery, diffusion = settings.schedule or Schedule.LINEAR, [], [], []
    for step in range(1, steps + 1):
        sigma = noise_level(schedule, step / steps, *settings.noise_range)
        noise = sigma * torch.randn((layers, *clean.shape), generator=generator).to(clean.device)
        current = propagate(weights, level, batch.graphs[step], list(noise))
        embeddings = normalised(current)
        diffusion.append(
            diffusion_loss(clean, normalised(previous), embeddings, settings.smoothness)
        )
        recovery.append(recovery_loss(weights, level, batch, step, embeddings))
        used.append(schedule)
        gain = information_gain(previous, current, degrees)
        schedule = settings.schedule or schedule_for(gain, settings.gain_thresholds)
        previous = current
    losses = {"recovery": torch.stack(recovery).mean(), "diffusion": torch.stack(diffusion).mean()}
    figures = {name: loss.item() for name, loss in losses.items()}
    figures |= {each.value: used.count(each) / steps for each in Schedule}
    return losses["recovery"] + settings.diffusion_weight * losses["diffusion"], figures


@torch.no_grad()
def examine(weights: Weights, level: str, batch: Batch, layers: int) -> dict[str, float]:
    """How well the noisiest plans are recovered, and how much embeddings differ between nodes."""
    embeddings = encode(weights, level, batch.graphs[-1], layers)
    return {
        "held_out_recovery": float(recovery_loss(weights, level, batch, -1, embeddings)),
        "held_out_spread": float(embeddings.std(0).mean()),
    }
