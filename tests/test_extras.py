"""A missing extra names a package that the extra really holds."""

import re
import sys
import tomllib
from pathlib import Path

import pytest

from dwalks.extras import require

ROOT = Path(__file__).parents[1]
SOURCE = "".join(path.read_text("utf-8") for path in (ROOT / "python").rglob("*.py"))
REQUIRED = sorted(set(re.findall(r'require\("([\w.]+)", extra="(\w+)"\)', SOURCE)))


@pytest.mark.parametrize(("module", "extra"), REQUIRED)
def test_the_advice_can_be_followed(module, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ModuleNotFoundError) as caught:
        require(module, extra=extra)
    package = re.search(r"pip install ([\w-]+)", str(caught.value))[1]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert package in [line.partition(">=")[0] for line in project["optional-dependencies"][extra]]
