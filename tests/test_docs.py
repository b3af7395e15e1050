"""Runs the examples in the README and the manual, and follows their links."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from dwalks.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [line for line in lines if line.startswith("dwalks ") and "examples/" in line]


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", page.read_text("utf-8"))
    return [target for target in targets if "://" not in target]


def pages_with(find):
    return pytest.mark.parametrize("page", list(filter(find, PAGES)), ids=lambda page: page.name)


@pytest.fixture
def in_scratch_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pages_with(lambda page: blocks(page, "python"))
@pytest.mark.usefixtures("in_scratch_checkout")
def test_python_examples_run(page):
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)


@pages_with(commands)
@pytest.mark.usefixtures("in_scratch_checkout")
def test_commands_on_the_example_files_run(page):
    for command in commands(page):
        run = CliRunner().invoke(main, shlex.split(command.partition(" > ")[0], comments=True)[1:])
        assert run.exit_code == 0, f"{command}: {run.stderr}"


@pages_with(links)
def test_links_lead_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            slugs = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
            assert anchor in slugs, link
