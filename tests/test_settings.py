import json

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from captioner_app import settings

RELEASED = {
    1: """{"version": 1, "model": "mine", "device": "cpu", "output": "voice", "self_voicing": true,
    "voice": "gmw/en", "rate": 300, "volume": 50, "theme": "dark", "text_zoom": 200, "global_keys": true,
    "keys": {"open": "F6"}, "greeted": true}""",
}


def store(content):
    settings.path().parent.mkdir(parents=True, exist_ok=True)
    settings.path().write_bytes(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("version", RELEASED)
def test_every_released_format_opens_whole(version, encoding):
    store(RELEASED[version].encode(encoding))
    loaded, fault = settings.load()
    assert fault == ""
    assert all(getattr(loaded, k) == v for k, v in json.loads(RELEASED[version]).items() if k != "version")


def test_saving_keeps_what_a_newer_release_stored():
    store(b'{"version": 9, "novelty": [1], "theme": "sepia", "rate": 200}')
    loaded, fault = settings.load()
    assert (loaded.rate, loaded.theme) == (200, "system")
    assert "theme" in fault
    settings.update(volume=50)
    expected = {"version": 9, "novelty": [1], "theme": "sepia", "rate": 200, "volume": 50}
    assert json.loads(settings.path().read_text()) == expected


def test_a_damaged_file_is_kept():
    store(b'{"rate": 2')
    assert settings.load()[0] == settings.Settings()
    assert "damaged" in settings.load()[1]
    settings.update(rate=200)
    assert settings.load() == (settings.Settings(rate=200), "")
    assert [path.read_bytes() for path in settings.path().parent.glob("*damaged*")] == [b'{"rate": 2']


VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(), lambda inner: st.lists(inner, max_size=2)
)
FIELDS = st.dictionaries(st.sampled_from(settings.Settings.__struct_fields__), VALUES)


@hypothesis_settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary() | FIELDS.map(lambda fields: json.dumps(fields).encode()))
def test_no_file_stops_the_start(content):
    store(content)
    assert settings.RATES[0] <= settings.load()[0].rate <= settings.RATES[1]
