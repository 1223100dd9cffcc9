from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from captioner_app.errors import CaptionerError
from captioner_app.gui import actions, keymap

USUAL = {name: action.key for name, action in actions.ACTIONS.items()}
KEYS = st.sampled_from([*USUAL.values(), "F6", "ctrl + j", "Tab", "Ins"]) | st.text(max_size=9)


def test_the_usual_keys_obey_the_rules_for_chosen_ones(qapp):
    assert {name: keymap.checked(name, key, USUAL) for name, key in USUAL.items()} == USUAL


def test_letters_are_unique_in_each_menu():
    for labels in (list(actions.MENUS), *([a.label for a in menu] for menu in actions.MENUS.values())):
        assert len({label[label.index("&") + 1].lower() for label in labels}) == len(labels)


def test_the_docs_show_the_table():
    assert actions.markdown() in (Path(__file__).parents[2] / "docs/keys.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Ctrl+Ins", "screen readers"),
        ("CapsLock", "screen readers"),
        ("Ctrl+Alt+Left", "screen readers"),
        ("Ctrl+Alt+N", "screen readers"),
        ("Shift+Tab", "moving around"),
        ("x", "typing"),
        ("Alt+F", "moving around"),
        ("control + r", "already used for Repeat"),
        ("banana", "not a key"),
        ("Ctrl+Shift", "not a key"),
    ],
)
def test_a_key_that_would_do_harm_is_refused(qapp, typed, cause):
    with pytest.raises(CaptionerError, match=cause):
        keymap.checked("open", typed, USUAL)


@given(st.dictionaries(st.sampled_from([*USUAL, "unknown"]), KEYS))
def test_no_settings_give_two_actions_one_key(qapp, chosen):
    keys, _ = keymap.resolve(chosen)
    taken = [key for key in keys.values() if key]
    assert keys.keys() == USUAL.keys()
    assert len(taken) == len(set(taken))
    assert keys["open"] == "F6" or chosen.get("open") != "F6"
