"""The app installed far from its checkout, with nothing but its own dependencies."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import CAT

pytestmark = pytest.mark.install
PROJECT = Path(__file__).parents[1]


def test_it_describes_a_photo_from_a_wheel_and_from_a_git_url(tmp_path, model_home, home):
    def run(*line, check=True):
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=check)

    (home / "data").mkdir()
    (home / "data/weights").symlink_to(model_home / "data/weights")
    run(sys.executable, "-m", "venv", "env")
    programs = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    run(programs / "pip", "wheel", "--no-deps", PROJECT)
    for source in (next(tmp_path.glob("captioner-*.whl")), f"git+{PROJECT.as_uri()}"):
        run(programs / "pip", "install", "--no-compile", source)
        assert "cat" in run(programs / "captioner", "describe", CAT).stdout  # which builds it with the assets
        assert run(programs / "captioner-window", "--version").returncode == 0
        assert (
            "pip install" in run(programs / "captioner-train", "info", "--preset", "cptr", check=False).stderr
        )
        assert "torch" not in run(programs / "pip", "list").stdout
        run(programs / "pip", "uninstall", "--yes", "captioner")
        shutil.rmtree(home / "cache")
    shutil.rmtree(tmp_path / "env")
