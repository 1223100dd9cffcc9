import importlib.util
import os
from pathlib import Path

import hypothesis
import platformdirs
import pytest

from captioner_app import Captioner
from captioner_app.models import store
from captioner_app.progress import TerminalProgress

os.environ["QT_QPA_PLATFORM"] = "offscreen"
hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.settings.load_profile("quick")

collect_ignore = [] if importlib.util.find_spec("accelerate") else ["trainer"]


@pytest.fixture(scope="session")
def model_home():
    """A home with the real default model, downloaded once and kept apart from the user's own."""
    home = platformdirs.user_cache_path("captioner-tests", appauthor=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAPTIONER_HOME", str(home))
        store.open_bundle("", ["int8"], TerminalProgress())
    return home


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test starts as a new user."""
    path = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CAPTIONER_HOME", str(path))
    return path


@pytest.fixture
def ready_home(home, model_home):
    """A new user whose first run is over."""
    (home / "cache").symlink_to(model_home / "cache", target_is_directory=True)
    return home


@pytest.fixture(scope="session")
def captioner(model_home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAPTIONER_HOME", str(model_home))
        return Captioner(device="cpu")


@pytest.fixture(scope="session")
def shared_data():
    path = Path(__file__).parents[2] / "shared" / "data"
    assert path.is_dir(), "these tests need the public data in ../shared/data"
    return path
