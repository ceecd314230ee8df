"""Every command and snippet in the docs runs, and so does every example."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jigsaw.options import PRESETS, Output, Recipe, specs
from jigsaw.options.table import flag

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A fifth of a million is enough to be streamed in several windows.
EXAMPLE_ARGUMENTS = {"million.py": ["450"]}


@pytest.fixture
def shell(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "EDGECHECK_HISTORY": str(tmp_path / "history")}

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout}{done.stderr}"
        return done.stdout

    return run


@pytest.mark.long
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_block_of_a_page_runs(page, shell, tmp_path):
    """The README's set-up commands are run by .ci/run. Python blocks on a page share their names."""
    script = ""
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    for language, code in blocks:
        if language == "python":
            script += code
        elif "python3 -m venv" not in code:
            if not shutil.which("bash"):
                pytest.skip("bash is not installed")
            code = re.sub(
                r"^(.*\S)\s+# exit (\d).*$", r"status=0; \1 || status=$?; test $status = \2", code, flags=re.M
            )
            shell("bash", "-e", "-c", code)
    (tmp_path / "page.py").write_text(script, encoding="utf-8")
    shell(sys.executable, "page.py")


@pytest.mark.long
@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.name)
def test_every_example_runs_and_writes_something(example, shell, tmp_path):
    shell(sys.executable, f"examples/{example.name}", "made", *EXAMPLE_ARGUMENTS.get(example.name, []))
    assert any(path.stat().st_size for path in (tmp_path / "made").rglob("*.*"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_every_option_and_preset_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = [*map(flag, [*specs(Recipe), *specs(Output)]), *(f"--preset {name}" for name in PRESETS)]
    assert [name for name in names if not re.search(rf"{name}(?![\w-])", manual)] == []
