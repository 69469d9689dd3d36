"""The models that the studies compare. Each differs from `composed` in one respect."""

import argparse
from functools import partial
from pathlib import Path
from typing import NamedTuple

import rlgdm
from rlgdm.engine.curriculum import Episode
from rlgdm.executors import workers
from rlgdm.problems import FAMILIES
from rlgdm.problems.curriculum import SYLLABUSES, curriculum
from rlgdm.problems.loading import load_kernels, starter
from rlgdm.problems.network.generate import layered
from rlgdm.training.settings import Settings
from rlgdm.training.train import train

# About a minute for each course, against ten at the shipped model's scale.
SMALL = {
    "lessons": 120,
    "pretrain_steps": 300,
    "episodes": 70,
    "updates_per_episode": 20,
    "time_factor": 0.3,
    "learning_rate": 3e-3,
}
TOYS = (10, 20)  # customers


class Variant(NamedTuple):
    settings: dict
    courses: int = 3  # networks, then rosters, then shops
    change: object = None  # to the network's course


def _simplified(course):
    teachers = {level: partial(each, customers=TOYS) for level, each in course.teachers.items()}
    return course._replace(teachers=teachers)


def _partial(course):
    return course._replace(teachers={"routing": course.teachers["routing"]})


def _misaligned(course):
    """The roster's simple problems, in place of the network's."""
    others = (simple for simple, _ in SYLLABUSES["roster"].teachers.values())
    return course._replace(teachers=dict(zip(course.teachers, others, strict=True)))


def _wider(course):
    """Half the episodes have two or three echelons."""

    def episode(generator):
        if generator.random() < 0.5:
            return course.episode(generator)
        sites = generator.integers(4, 11, generator.integers(2, 4)).tolist()
        problem = layered(int(generator.integers(40, 200)), sites, generator)
        return Episode(partial(starter, problem, False), seconds=1.0)

    return course._replace(episode=episode)


VARIANTS = {
    "composed": Variant({}),
    "reseeded": Variant({"seed": 1}),  # shows what chance alone does
    "simple": Variant({"regime": "simple"}),
    "direct": Variant({"regime": "direct"}),
    "paper": Variant({"elementary": True}),
    "untrained": Variant({"pretrain_steps": 0}),
    "no-encoders": Variant({"sizes": {"backbone": "none"}}),
    "narrow": Variant(
        {"sizes": {"layers": 1, "node_width": 16, "edge_width": 8, "q_widths": (32, 16)}}
    ),
    "unleashed": Variant({"imitation": (1.0, 0.0), "return_steps": 32}),
    **{each: Variant({"schedule": each}, 2) for each in ("linear", "cosine", "exponential")},
    # The paper's low setting leaves 0.05 to 0.1 unassigned; here that is exponential.
    "low": Variant({"gain_thresholds": (0.02, 0.05)}, 2),
    "high": Variant({"gain_thresholds": (0.1, 0.15)}, 2),
    **{each: Variant({"sizes": {"backbone": each}}, 1) for each in ("gcn", "gat")},
    "simplified": Variant({}, 1, _simplified),
    "partial": Variant({}, 1, _partial),
    "misaligned": Variant({}, 1, _misaligned),
    "wider": Variant({}, 1, _wider),
}


def folder_of(out, name):
    return out / "models" / name


def _train(out, full, name):
    variant = VARIANTS[name]
    settings = Settings.from_dict(({} if full else SMALL) | variant.settings)
    courses = curriculum(settings.regime, settings.elementary)[: variant.courses]
    if variant.change:
        courses[0] = variant.change(courses[0])
    for kind in FAMILIES:
        for elementary in (False, True):
            load_kernels(rlgdm.example(kind, 5), elementary)
    train(courses, folder_of(out, name), settings)
    print(f"trained {name}", flush=True)


def trained(out, names, full=False):
    """Those that the folder lacks are trained first, two at a time."""
    lacking = [name for name in names if not (folder_of(out, name) / "settings.json").exists()]
    if lacking:
        with workers(2) as pool:
            list(pool.executor.map(partial(_train, out, full), lacking))
    return {name: rlgdm.Model.load(folder_of(out, name)) for name in names}


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("out", type=Path)
    arguments.add_argument("--full", action="store_true")
    options = arguments.parse_args()
    trained(options.out, list(VARIANTS), options.full)
