import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from captioner_app.cancel import Cancellation
from captioner_app.engine import search

WORDS, STOP = 4, 0


class Table:
    """A decoder whose logits depend on the picture and on everything read so far."""

    def __init__(self, pictures):
        self.rows = [[picture] for picture in pictures]

    @staticmethod
    def logits(history):
        return 2 * np.random.default_rng([len(history), *history]).normal(size=WORDS)

    def step(self, tokens, cancellation):
        self.rows = [row + new for row, new in zip(self.rows, tokens.tolist(), strict=True)]
        return np.array([self.logits(row) for row in self.rows])

    def keep(self, rows, same_input=False):
        self.rows = [self.rows[row] for row in rows]


def greedy(pictures):
    return search.greedy(Table(pictures), len(pictures), [1], 6, [STOP], Cancellation())


@given(st.lists(st.integers(0, 999), min_size=1, max_size=9))
def test_a_batch_gives_each_picture_its_own_text(pictures):
    assert greedy(pictures) == [greedy([picture])[0] for picture in pictures]


@given(st.integers(0, 999))
def test_one_beam_is_greedy(picture):
    assert search.beam(Table([picture]), 1, [1], 6, [STOP], Cancellation()) == greedy([picture])[0]


@given(st.integers(0, 999))
def test_a_beam_wide_enough_finds_the_best_text(picture):
    def likelihood(text):
        steps = [Table.logits([picture, 1, *text[:n]]) for n in range(len(text) + 1)]
        return np.mean([z[t] - np.log(np.exp(z).sum()) for z, t in zip(steps, [*text, STOP], strict=True)])

    texts = [list(text) for length in range(3) for text in itertools.product(range(1, WORDS), repeat=length)]
    assert search.beam(Table([picture]), 50, [1], 3, [STOP], Cancellation()).tokens == max(
        texts, key=likelihood
    )


def test_broken_numbers_never_become_words(monkeypatch):
    monkeypatch.setattr(Table, "logits", staticmethod(lambda history: np.full(WORDS, np.nan)))
    with pytest.raises(FloatingPointError):
        greedy([1])
