import json
from functools import partial

import numpy as np
import pytest
import torch
from tiny import untrained
from toy import Countdown

from rlgdm import InputError, Model, example
from rlgdm.engine.clock import Clock
from rlgdm.engine.controllers import CONTROLLERS
from rlgdm.engine.curriculum import Course, Episode
from rlgdm.engine.search import search
from rlgdm.model.forward import recover_edges
from rlgdm.model.graph import LevelType
from rlgdm.model.weights import Sizes
from rlgdm.problems import FAMILIES
from rlgdm.problems.curriculum import curriculum
from rlgdm.training import checkpoint
from rlgdm.training.settings import Settings
from rlgdm.training.train import train

TOY = [Course("controller", {}, lambda generator: Episode(lambda: Countdown, steps=20))]
NETWORK, ROSTER, SHOP = CURRICULUM = curriculum()
TEACHERS = {level: each for course in CURRICULUM for level, each in course.teachers.items()}


def ranking_skill(odds, chosen):
    """How often a chosen thing is scored above one that is not: 0.5 is chance."""
    return (odds[chosen][:, None] > odds[~chosen]).mean()


@pytest.fixture(scope="module")
def pretrained(tmp_path_factory):
    settings = Settings(
        lessons=40, pretrain_steps=150, diffusion_steps=3, episodes=0, learning_rate=4e-3
    )
    return train(CURRICULUM, tmp_path_factory.mktemp("model"), settings)


@pytest.mark.parametrize("level", LevelType)
def test_an_encoder_learns_to_recover_held_out_solutions_without_collapsing(pretrained, level):
    lessons = [TEACHERS[level](np.random.default_rng(seed), 3) for seed in range(8)]

    def skill(model):
        nodes, edges = [], []
        for (*_, graph), chosen_nodes, chosen_edges in lessons:
            odds = recover_edges(model.weights, level, graph, model.embed(level, graph))
            edges.append(ranking_skill(odds, chosen_edges))
            nodes.append(
                ranking_skill(model.prior(level, graph)[: len(chosen_nodes)], chosen_nodes)
            )
        return np.array([np.mean(nodes), np.mean(edges)])

    assert (skill(pretrained) > np.maximum(skill(untrained()) + 0.05, 0.65)).all()
    embeddings = pretrained.embed(level, lessons[0].graphs[0])
    spread = np.linalg.svd(embeddings - embeddings.mean(0), compute_uv=False)
    assert spread[2] / len(embeddings) ** 0.5 > 0.05  # nodes differ in three directions at least


def test_q_learning_alone_beats_random_on_a_toy_problem(tmp_path):
    settings = Settings(
        episodes=25, updates_per_episode=20, return_steps=1, imitation=(0, 0), discount=0.8
    )
    model = train(TOY, tmp_path, settings)

    def fall(controller):
        return 2000 - search(Countdown, CONTROLLERS[controller], model, Clock(None, 40), 1, 99).plan

    assert fall("learned") >= 38
    assert fall("random") <= 20


def test_the_controller_leaves_the_encoders_frozen_and_moves_the_level_weights(tmp_path):
    model = train(
        [NETWORK], tmp_path, Settings(pretrain_steps=0, episodes=2, updates_per_episode=9)
    )
    moved = {
        name
        for name, weight in untrained().weights.items()
        if (weight != model.weights[name]).any()
    }
    assert all(".q." in name for name in moved)
    assert {"routing.q.importance", "routing.q.adapter"} <= moved


class KilledError(Exception):
    pass


def kill_at(wanted):
    def report(stage, done, total):
        if (stage, done) == wanted:
            raise KilledError

    return report


def test_a_killed_run_resumes_to_the_same_weights_and_curves(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SAVE_SECONDS", 0)
    monkeypatch.setattr("rlgdm.training.train.LOG_STEPS", 2)
    settings = Settings(lessons=2, pretrain_steps=6, diffusion_steps=1, episodes=0)
    course = [NETWORK._replace(teachers={LevelType.LOCATION: TEACHERS["location"]})]
    whole = train(course, tmp_path / "whole", settings)
    with pytest.raises(KilledError):
        train(course, tmp_path / "cut", settings, kill_at(("location encoder", 5)))
    with pytest.raises(InputError, match="other settings"):
        train(course, tmp_path / "cut", settings.model_copy(update={"seed": 1}))
    train(course, tmp_path / "cut", settings, kill_at(("location encoder", 1)))

    resumed = Model.load(tmp_path / "cut")
    torch.testing.assert_close(resumed.weights, whole.weights, atol=1e-4, rtol=0)
    assert resumed.training["seed"] == 0
    curves = (tmp_path / "cut/curves.jsonl").read_text().splitlines()
    assert [json.loads(row)["step"] for row in curves] == [2, 4, 6]


def test_the_controllers_training_resumes_too(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SAVE_SECONDS", 0)
    settings, seen = Settings(episodes=12, updates_per_episode=1), []
    with pytest.raises(KilledError):
        train(TOY, tmp_path, settings, kill_at(("controller", 11)))
    train(TOY, tmp_path, settings, lambda stage, done, total: seen.append(done))
    assert seen == [11, 12]


def base_of(levels, seed=5):
    model = Model.untrained(Sizes(node_width=8), np.random.default_rng(seed), levels)
    return Model(model.sizes, model.weights, {"seed": seed})


@pytest.mark.parametrize("extra", [[], [LevelType.COLOURING]])
def test_a_base_keeps_its_levels_and_sizes_and_only_the_rest_is_trained(tmp_path, extra):
    base, stages = base_of([*NETWORK.teachers, *extra]), set()
    settings = Settings(
        lessons=2, pretrain_steps=2, diffusion_steps=1, episodes=2, updates_per_episode=2
    )
    train([NETWORK, ROSTER], tmp_path, settings, lambda stage, *_: stages.add(stage), base)
    model = Model.load(tmp_path)
    assert (model.levels, model.sizes) == (list(LevelType), base.sizes)
    assert all((model.weights[name] == weight).all() for name, weight in base.weights.items())
    assert (model.training["seed"], model.training["base"]) == (0, {"seed": 5})
    assert {"assignment encoder", ROSTER.stage} <= stages
    assert not stages & {NETWORK.stage, *(f"{level} encoder" for level in base.levels)}


def test_a_later_course_leaves_the_levels_of_an_earlier_one_as_they_were(tmp_path):
    settings = Settings(lessons=1, pretrain_steps=0, episodes=3, updates_per_episode=2)
    small_shop = partial(FAMILIES["shop"].prepare, example("shop", 12), None, True)
    shops = SHOP._replace(episode=lambda _: Episode(small_shop, steps=4))
    before = Model.untrained(settings.sizes, np.random.default_rng(settings.seed))
    idle = ROSTER._replace(episode=lambda _: Episode(lambda: Countdown, steps=1))
    after = train([idle, shops], tmp_path, settings)
    changed = {name for name, each in before.weights.items() if (after.weights[name] != each).any()}
    levels = {name.partition(".")[0] for name in changed}
    assert "tour" in levels
    assert not levels & {"colouring", "assignment"}


def test_a_run_resumes_only_on_the_same_base(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SAVE_SECONDS", 0)
    monkeypatch.setattr("rlgdm.training.train.LOG_STEPS", 1)
    settings = Settings(lessons=1, pretrain_steps=2, diffusion_steps=1, episodes=0)
    base, kill = base_of(NETWORK.teachers), kill_at(("colouring encoder", 1))
    with pytest.raises(KilledError):
        train([ROSTER], tmp_path, settings, kill, base)
    with pytest.raises(InputError, match="another base"):
        train([ROSTER], tmp_path, settings, base=base_of(NETWORK.teachers, seed=6))
    assert train([ROSTER], tmp_path, settings, kill, base).levels == list(LevelType)


def test_a_finished_model_is_never_trained_over(tmp_path):
    untrained().save(tmp_path)
    with pytest.raises(InputError, match="already holds a model"):
        train(TOY, tmp_path, Settings())
