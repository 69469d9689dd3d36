"""A whole training run: for each course, pretrain its encoders, then learn their controller."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch

from rlgdm.engine.curriculum import Course, Curriculum, Lesson, Teacher
from rlgdm.model.forward import level_weights
from rlgdm.model.model import Model
from rlgdm.model.weights import Backbone

from .checkpoint import Run
from .experience import play
from .pretrain import examine, forward_diffusion, gather
from .qlearning import Replay, q_loss
from .settings import Settings

Report = Callable[[str, int, int], None]  # a stage, its steps done, and its steps in all

HELD_OUT = 32  # lessons
LOG_STEPS, LOG_EPISODES = 100, 10


def _generator(settings: Settings, stage: str, step: int) -> np.random.Generator:
    """Each step has its own, so that a resumed run draws what an unbroken one would."""
    return np.random.default_rng([settings.seed, step, *stage.encode()])


def _solve_lessons(
    level: str, teacher: Teacher, settings: Settings, report: Report
) -> list[Lesson]:
    stage, total = f"solving {level} problems", settings.lessons + HELD_OUT
    lessons: list[Lesson] = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for first in range(0, total, HELD_OUT):  # in lots, so that Ctrl-C need not wait for all
            indices = range(first, min(first + HELD_OUT, total))
            generators = [_generator(settings, stage, index) for index in indices]
            lessons += pool.map(lambda each: teacher(each, settings.diffusion_steps), generators)
            report(stage, len(lessons), total)
    return lessons


def _pretrain(
    run: Run,
    level: str,
    teacher: Teacher,
    settings: Settings,
    device: torch.device,
    report: Report,
) -> None:
    stage, total = f"{level} encoder", settings.pretrain_steps
    if run.done.get(stage, 0) == total:
        return
    lessons = _solve_lessons(level, teacher, settings, report)
    held_out = gather(lessons[:HELD_OUT], device)
    for step in range(run.done.get(stage, 0) + 1, total + 1):
        generator = _generator(settings, stage, step)
        drawn = generator.integers(HELD_OUT, len(lessons), settings.lessons_per_step)
        batch = gather([lessons[index] for index in drawn], device)
        noise = torch.Generator().manual_seed(int(generator.integers(2**62)))
        run.descend(*forward_diffusion(run.weights, level, batch, settings, noise), step / total)
        if step % LOG_STEPS == 0 or step == total:
            run.note(examine(run.weights, level, held_out, settings.sizes.layers))
            run.log(stage, step)
        report(stage, step, total)
    run.save()


def _learn_controller(
    run: Run,
    course: Course,
    taught: set[str],
    settings: Settings,
    device: torch.device,
    report: Report,
) -> None:
    replay, updates, total = Replay(settings.replay_capacity), 0, settings.episodes
    stage, levels, draw = course.stage, list(course.teachers), course.episode
    # Levels that earlier courses taught take part, but stay as those left them.
    earlier = tuple(f"{level}." for level in taught)
    weights = {
        name: each.detach() if name.startswith(earlier) else each
        for name, each in run.weights.items()
    }
    for episode in range(run.done.get(stage, 0) + 1, total + 1):
        generator, fraction = _generator(settings, stage, episode), episode / total
        epsilon, imitation = (
            first + fraction * (last - first)
            for first, last in (settings.exploration, settings.imitation)
        )
        found, figures = play(draw(generator), run.model(), epsilon, settings, episode)
        replay.extend(found)
        run.note({"epsilon": epsilon, **figures})
        for _ in range(settings.updates_per_episode if replay else 0):
            if updates % settings.target_period == 0:
                target = {name: each.detach().clone() for name, each in run.weights.items()}
            batch = replay.sample(settings.batch, generator)
            run.descend(*q_loss(weights, target, batch, imitation, settings, device), fraction)
            updates += 1
        if episode % LOG_EPISODES == 0 or episode == total:
            shares = zip(levels, level_weights(run.weights, levels), strict=True)
            run.note({f"{level}_weight": share.item() for level, share in shares})
            run.log(stage, episode)
        report(stage, episode, total)


def train(
    curriculum: Curriculum,
    folder: Path,
    settings: Settings,
    report: Report = lambda stage, done, total: None,
    base: Model | None = None,
) -> Model:
    """Train a model into `folder`, going on from its checkpoint if it has one.

    A `base` gives its sizes and its levels, which stay as they are unless a course tunes them.
    """
    inherited = set(base.levels if base else [])
    if base:
        settings = settings.model_copy(update={"sizes": base.sizes})
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    run = Run(folder, settings, device, curriculum, base)
    # The tensors are small: more threads gain little, and stall badly on a busy machine.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        for course in curriculum:
            if base and inherited.issuperset(course.teachers) and not course.tunes:
                continue
            for level, teacher in course.teachers.items():
                if level not in inherited and settings.sizes.backbone != Backbone.NONE:
                    _pretrain(run, level, teacher, settings, device, report)
            _learn_controller(
                run, course, set() if course.tunes else inherited, settings, device, report
            )
            inherited |= course.teachers.keys()
    finally:
        torch.set_num_threads(threads)
    return run.finish()
