"""A whole training run: for each course, pretrain its encoders, then learn their controller."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import torch

from rlgdm import executors
from rlgdm.engine.curriculum import Course, Curriculum, Lesson, Teacher
from rlgdm.errors import InputError
from rlgdm.model.forward import level_weights
from rlgdm.model.model import Model
from rlgdm.model.weights import Backbone

from .checkpoint import Run
from .experience import Experience, play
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
    with ThreadPoolExecutor(executors.usable_cores()) as pool:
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
    workers: executors.Workers,
) -> None:
    replay, updates, total = Replay(settings.replay_capacity), 0, settings.episodes
    stage, levels, draw = course.stage, list(course.teachers), course.episode
    # Levels that earlier courses taught take part, but stay as those left them.
    earlier = tuple(f"{level}." for level in taught)
    weights = {
        name: each.detach() if name.startswith(earlier) else each
        for name, each in run.weights.items()
    }

    def scheduled(span: tuple[float, float], episode: int) -> float:
        return span[0] + episode / total * (span[1] - span[0])

    under_way: dict[int, Callable[[], Experience]] = {}
    for episode in range(run.done.get(stage, 0) + 1, total + 1):
        # An episode takes two workers. Any others go ahead, with the model as it stands.
        for ahead in range(episode, min(episode + max(workers.slots // 2, 1), total + 1)):
            if ahead not in under_way:
                drawn = draw(_generator(settings, stage, ahead))
                epsilon = scheduled(settings.exploration, ahead)
                under_way[ahead] = play(
                    workers.executor, drawn, run.model(), epsilon, settings, ahead
                )
        found, figures = under_way.pop(episode)()
        replay.extend(found)
        run.note({"epsilon": scheduled(settings.exploration, episode), **figures})
        generator, fraction = _generator(settings, f"{stage} replay", episode), episode / total
        imitation = scheduled(settings.imitation, episode)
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
    cluster: str | None = None,
    judge: Callable[[Model], None] = lambda model: None,
) -> Model:
    """Train a model into `folder`, going on from its checkpoint if it has one.

    A `base` gives its sizes and its levels, which stay as they are unless a course tunes them.
    Experience is gathered by two processes, or by the workers of the Dask scheduler at `cluster`.
    Until `judge` has seen the model, the run is unfinished.
    """
    inherited = set(base.levels if base else [])
    if base:
        if "sizes" in settings.model_fields_set and settings.sizes != base.sizes:
            raise InputError("a base sets the sizes, and its own differ from those given")
        settings = settings.model_copy(update={"sizes": base.sizes})
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    run = Run(folder, settings, device, curriculum, base)
    # The tensors are small: more threads gain little, and stall badly on a busy machine.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, threads)
        workers = stack.enter_context(executors.workers(2, cluster))
        for course in curriculum:
            if base and inherited.issuperset(course.teachers) and not course.tunes:
                continue
            for level, teacher in course.teachers.items():
                if level not in inherited and settings.sizes.backbone != Backbone.NONE:
                    _pretrain(run, level, teacher, settings, device, report)
            taught = set() if course.tunes else inherited
            _learn_controller(run, course, taught, settings, device, report, workers)
            inherited |= course.teachers.keys()
    run.save()
    judge(run.model())
    return run.finish()
