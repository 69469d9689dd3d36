import sys

import pytest
from tiny import two_towns

import rlgdm
from rlgdm.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    two_towns().write("towns.json")

    def run(command):
        monkeypatch.setattr(sys, "argv", ["rlgdm", *command.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def in_steps(monkeypatch):
    """So that a page's time limits cost nothing, and its results repeat."""
    monkeypatch.setattr("rlgdm.api._clock_maker", lambda *_: lambda: rlgdm.api.Clock(None, 20))
