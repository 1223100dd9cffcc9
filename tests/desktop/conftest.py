import json

import pytest

from tests.desktop.desk import App, Desk, Orca
from tests.samples import album


@pytest.fixture(scope="module")
def desk():
    made = Desk()
    yield made
    made.close()


@pytest.fixture
def photos(tmp_path):
    return album(tmp_path / "photos")


@pytest.fixture
def launch(desk, home):
    """Starts the app with these settings, and ends whatever the test started."""
    before = len(desk.processes)
    apps = []

    def start(*arguments, env=None, wait=True, **settings):
        if settings:
            (home / "config").mkdir(exist_ok=True)
            (home / "config/settings.json").write_text(json.dumps(settings))
        apps.append(App(desk, home, *arguments, env=env, wait=wait))
        return apps[-1]

    yield start
    for process in desk.processes[before:]:
        desk.stop(process)
    assert all("Traceback" not in app.errors.read_text() for app in apps), apps[-1].errors.read_text()


@pytest.fixture
def orca(desk):
    reader = Orca(desk)
    yield reader
    reader.close()
