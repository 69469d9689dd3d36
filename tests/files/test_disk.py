import os

import pytest
from tiny import two_towns

import rlgdm
from rlgdm.files.disk import write_atomically


def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "plan.json"
    path.write_text("earlier")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(rlgdm.InputError, match="No space left"):
        write_atomically(path, "later")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "plan.json"
    path.touch(mode=0o600)
    write_atomically(path, "later")
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_result_is_never_written_over_its_problem_by_any_name(tmp_path):
    path, link = tmp_path / "problem.json", tmp_path / "link.json"
    two_towns().write(path)
    link.symlink_to(path)
    result = rlgdm.solve(rlgdm.read(path), steps=1)
    for name in (path, link):
        with pytest.raises(rlgdm.InputError, match="is an input"):
            result.write(name)
    assert rlgdm.read(path) == two_towns()
