import json
from dataclasses import replace

import numpy as np
import pytest
from tiny import untrained
from toy import GRAPH

import rlgdm
from rlgdm import InputError, Model
from rlgdm.model.graph import LevelType
from rlgdm.model.model import shipped_model
from rlgdm.model.weights import Sizes, paper_sizes
from rlgdm.problems.simple.location.lessons import location_lesson


def test_a_model_of_the_papers_sizes_survives_its_folder_and_solves(tmp_path):
    model = Model.untrained(paper_sizes(), np.random.default_rng(0))
    model.save(tmp_path)
    loaded = Model.load(tmp_path)
    assert all((loaded.weights[name] == weight).all() for name, weight in model.weights.items())
    assert rlgdm.solve(rlgdm.example("network", 20), steps=3, model=tmp_path).feasible


def test_a_stored_model_of_the_two_first_levels_opens_and_names_a_level_that_it_lacks(tmp_path):
    levels = [LevelType.LOCATION, LevelType.ROUTING]
    Model.untrained(Sizes(), np.random.default_rng(0), levels).save(tmp_path)
    model = Model.load(tmp_path)
    assert model.levels == levels
    assert rlgdm.solve(rlgdm.example("network", 20), steps=3, model=model).feasible
    with pytest.raises(InputError, match=r"no colouring level.*rlgdm train FOLDER --base"):
        model.embed(LevelType.COLOURING, GRAPH)


def drop_a_weight(folder):
    model = untrained()
    del model.weights["colouring.q.part"]
    model.save(folder)


def edit_settings(folder, **changes):
    path = folder / "settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def spoil_a_weight(folder):
    model = untrained()
    model.weights["routing.q.part"][0, 0] = np.nan
    model.save(folder)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "settings.json").unlink(), "settings.json: No such file"),
        (lambda folder: (folder / "weights.safetensors").write_text("{"), "not a safetensors"),
        (lambda folder: edit_settings(folder, sizes={"node_width": 8}), "does not fit"),
        (lambda folder: edit_settings(folder, sizes={"layers": 1}), "does not fit"),
        (lambda folder: edit_settings(folder, version=99), "version 99 is newer"),
        (drop_a_weight, "colouring.q.part has shape None"),
        (spoil_a_weight, "routing.q.part must hold finite"),
    ],
)
def test_a_folder_that_does_not_fit_is_refused(tmp_path, damage, message):
    untrained().save(tmp_path)
    damage(tmp_path)
    with pytest.raises(InputError, match=message):
        Model.load(tmp_path)


def test_the_shipped_prior_favours_the_sites_of_unseen_solutions():
    chosen, others = [], []
    for seed in range(20):
        lesson = location_lesson(np.random.default_rng(seed), 1)
        prior = shipped_model().prior(LevelType.LOCATION, lesson.graphs[-1])
        chosen += prior[: len(lesson.chosen_nodes)][lesson.chosen_nodes].tolist()
        others += prior[: len(lesson.chosen_nodes)][~lesson.chosen_nodes].tolist()
    assert np.mean(chosen) > 2 * np.mean(others)


def test_the_q_heads_decide_the_default_solve():
    model, problem = shipped_model(), rlgdm.example("network", 40)
    reversed_values = {
        name: -weight if ".q.value." in name else weight for name, weight in model.weights.items()
    }
    contrary = replace(model, weights=model.weights | reversed_values)
    default = rlgdm.solve(problem, steps=30, threads=1).statistics
    named = rlgdm.solve(problem, steps=30, threads=1, model=model).statistics
    assert [step[1:] for step in default.history] == [step[1:] for step in named.history]
    assert (
        rlgdm.solve(problem, steps=30, threads=1, model=contrary).statistics.choices
        != default.choices
    )
