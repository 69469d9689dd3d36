"""The regimes, backbones and schedules that training offers, and fine-tuning."""

import json

import numpy as np
import pytest
from tiny import seat, two_towns

import rlgdm
from rlgdm.engine.curriculum import Regime
from rlgdm.measuring import Paired, paired
from rlgdm.model.model import shipped_model
from rlgdm.problems.curriculum import SYLLABUSES, curriculum
from rlgdm.training.experience import play
from rlgdm.training.settings import Settings
from rlgdm.training.train import train
from rlgdm.tuning import Tuning, fine_tune

BRIEF = {"lessons": 1, "pretrain_steps": 2, "diffusion_steps": 2, "episodes": 0}


@pytest.fixture
def drawn():
    """Each episode's problem and whether it is elementary, in place of its start."""

    def drawn(*choices):
        generators = [np.random.default_rng(seed) for seed in range(6)]
        return [c.episode(each).prepare.args for c in curriculum(*choices) for each in generators]

    return drawn


def is_multilevel(problem):
    return problem.kind in ("roster", "shop") or (
        problem.kind == "network" and len(problem.depots) > 1
    )


def test_the_simple_regime_sees_no_multilevel_problem_and_the_direct_one_no_other(drawn):
    assert not any(is_multilevel(problem) for problem, _ in drawn(Regime.SIMPLE))
    direct = drawn(Regime.DIRECT, True)
    assert all(is_multilevel(problem) and elementary for problem, elementary in direct)


@pytest.mark.parametrize("family", SYLLABUSES)
def test_a_direct_lesson_is_one_graph_whose_plan_grows_noisier(family):
    for _, teacher in SYLLABUSES[family].teachers.values():
        (first, _, last), nodes, edges = teacher(np.random.default_rng(1), 2)
        assert (first.neighbours == last.neighbours).all()
        assert 0 < edges.mean() < 1 and nodes.any()
        assert (first.edges[edges][:, 0] > 0).mean() > (last.edges[edges][:, 0] > 0).mean()


@pytest.mark.parametrize("backbone", ["gcn", "gat", "none"])
def test_each_backbone_trains_saves_and_solves(tmp_path, backbone, monkeypatch):
    monkeypatch.setattr("rlgdm.training.train.HELD_OUT", 1)
    train(curriculum()[:1], tmp_path, Settings(**BRIEF, sizes={"backbone": backbone}))
    model = rlgdm.Model.load(tmp_path)
    assert model.sizes.backbone == backbone
    assert any(".encoder." in name for name in model.weights) == (backbone != "none")
    assert rlgdm.solve(two_towns(), steps=3, model=model).feasible


def test_a_fixed_schedule_is_used_for_every_step(tmp_path):
    train(curriculum()[2:], tmp_path, Settings(**BRIEF, schedule="cosine"))
    row = json.loads((tmp_path / "curves.jsonl").read_text())
    assert (row["linear"], row["cosine"], row["exponential"]) == (0, 1, 0)


def test_fine_tuning_changes_only_the_heads_and_never_sees_what_it_is_judged_on(
    tmp_path, monkeypatch
):
    problems, seen = [rlgdm.example("network", 12, seed) for seed in range(7)], []

    def watched(executor, episode, *rest):
        seen.append(episode.prepare()(seat()).instance.network)
        return play(executor, episode._replace(seconds=None, steps=4), *rest)

    monkeypatch.setattr("rlgdm.training.train.play", watched)
    settings = Settings(episodes=8, updates_per_episode=2)
    tuning = fine_tune([*problems, *problems], tmp_path, time_limit=0.02, settings=settings)
    assert len(tuning.held_out) == 3 and not any(problems[at] in seen for at in tuning.held_out)
    base, tuned = shipped_model().weights, rlgdm.Model.load(tmp_path).weights
    changed = [name for name in base if (base[name] != tuned[name]).any()]
    assert changed and all(name.startswith(("location.q.", "routing.q.")) for name in changed)
    assert tuning.feasible == {"tuned": 9, "base": 9, "rule": 9}


def test_tuning_stopped_while_measuring_goes_on_only_with_the_same_problems(tmp_path):
    problems = [rlgdm.example("network", 8, seed) for seed in range(7)]
    options = {"time_limit": 0.01, "settings": Settings(episodes=0)}

    def interrupt(stage, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fine_tune(problems[:6], tmp_path, report=interrupt, **options)
    with pytest.raises(rlgdm.InputError, match="on other problems"):
        fine_tune(problems, tmp_path, **options)
    tuning = fine_tune(problems[:6], tmp_path, **options)
    assert (tmp_path / "held-out.txt").read_text().splitlines() == tuning.describe()


@pytest.mark.parametrize(
    ("low", "high", "feasible", "verdict"),
    [
        (-2, -1, 9, "tuning helped"),
        (-2, -1, 8, "keep the base"),
        (-2, 1, 9, "not shown"),
        (1, 2, 9, "dearer"),
    ],
)
def test_tuning_is_said_to_help_only_when_that_is_shown(low, high, feasible, verdict):
    counts, change = {"tuned": feasible, "base": 9}, Paired((low + high) / 2, low, high, 1)
    assert verdict in Tuning(None, [0, 1, 2], counts, {"base": change}).describe()[0]


def test_a_paired_interval_by_hand():
    found = paired([[0, 2], [2, 2], [2, 4], [4, 4], [5, 5]])  # 1 to 5: t(4) = 2.776
    assert found == pytest.approx((3, 3 - 2.776 * 0.5**0.5, 3 + 2.776 * 0.5**0.5, 2 / 32), abs=1e-3)
