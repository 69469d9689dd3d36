"""The manual's commands work, and its reference is current."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page", ["README.md", *(ROOT / "docs/tutorials").glob("*.md")], ids=lambda page: Path(page).stem
)
def test_a_pages_commands_run(run, in_steps, page):
    text = (ROOT / page).read_text()
    for name, rows in re.findall(r"`(\w+\.csv)`:\n\n```csv\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(rows)
    shell = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    commands = re.findall(r"^rlgdm (.*?)(?: +#.*)?$", shell, re.MULTILINE)
    for command in commands:
        status, out, err = run(command)
        assert status == 0, (command, out, err)
        assert all(Path(path).stat().st_size for path in re.findall(r"--out (\S+)", command))
    assert len(commands) >= 3


def test_the_reference_is_what_the_data_models_give():
    page = runpy.run_path(ROOT / "docs/columns.py")["page"]()
    assert (ROOT / "docs/columns.md").read_text() == page, "run `make docs`"


def test_every_link_leads_to_a_file():
    for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), (page.name, link)
