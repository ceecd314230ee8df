import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from edgecheck.cli import main


@pytest.fixture(autouse=True)
def history_folder(tmp_path, monkeypatch):
    """No test may touch the user's own history."""
    folder = tmp_path / "history"
    monkeypatch.setenv("EDGECHECK_HISTORY", str(folder))
    return folder


@pytest.fixture
def run():
    def run(*arguments, stdin=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def photos():
    """The maker of synthetic photos, which the benchmark shares."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benches" / "photos.py")))
