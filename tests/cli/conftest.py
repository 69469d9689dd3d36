import sys

import pytest
from tiny import two_towns

from rlgdm.cli import main
from rlgdm.engine.clock import Clock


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
    monkeypatch.setattr("rlgdm.api.Clock", lambda *_: Clock(None, 20))
