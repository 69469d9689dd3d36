import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def exams():
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / "exam_timetabling.py")))


@pytest.fixture(scope="session")
def knapsack():
    return runpy.run_path(str(EXAMPLES / "own_level.py"))["Knapsack"]
