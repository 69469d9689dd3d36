import numpy as np
import pytest

import rlgdm
from rlgdm import InputError, RosterPlan, Ward
from rlgdm.problems.roster.generate import Shape, _Draft, _RealisticDraft, generate

KINDS = {"benchmark": (False, False), "realistic": (True, False), "replanning": (True, True)}
# Staff, days and shifts: each end of the span, with the others small.
ENDS = [(8, 14, 1), (500, 14, 1), (8, 364, 1), (8, 14, 32)]


def hidden(shape, seed):
    """A ward, and the roster that it was built around."""
    draft = (_RealisticDraft if shape.realistic else _Draft)(shape, np.random.default_rng(seed))
    ward = Ward.from_dict(draft.document())
    lines = zip(ward.staff, draft.period, strict=True)
    return ward, RosterPlan(roster={p.id: [draft.names[s] for s in line] for p, line in lines})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", ENDS, ids=str)
def test_each_end_of_the_span_gives_a_ward_of_that_size_with_a_legal_roster(size, kind):
    ward, plan = hidden(Shape(*size, *KINDS[kind]), 0)
    assert (len(ward.staff), ward.days, len(ward.shifts)) == size
    assert rlgdm.check(ward, plan).violations == []


@pytest.mark.parametrize("kind", KINDS)
def test_the_hidden_roster_is_legal_for_any_seed(kind):
    for seed in range(20):
        shape = Shape(8 + seed % 5, 14 + 7 * (seed % 3), 1 + seed % 9, *KINDS[kind])
        assert rlgdm.check(*hidden(shape, seed)).violations == [], seed


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [(8, 14, 1), (8, 14, 32)], ids=str)
def test_the_seed_alone_decides_the_ward(size, kind):
    shape = Shape(*size, *KINDS[kind])
    first, again, other = (generate(shape, np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_an_example_may_have_one_person():
    assert len(rlgdm.example("roster", size=1).staff) == 1


def test_an_example_above_the_limit_of_staff_is_refused():
    with pytest.raises(InputError, match="from 1 to 2,000 staff"):
        rlgdm.example("roster", size=2001)
