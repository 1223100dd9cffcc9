"""Makes any text safe to give to a speech engine, in pieces that render quickly."""

import re
import textwrap

from captioner_app.text import plain

_LONGEST = 240  # characters


def utterances(text: str) -> list[str]:
    """Split `text` into sentences, with nothing left that an engine would obey."""
    # Control characters start commands in eSpeak, "<" starts markup in SAPI, and "[[" does on macOS.
    text = "\n".join(map(plain, text.split("\n")))
    text = re.sub(r"\[(?=\[)", "[ ", text.replace("<", " less than "))
    sentences = re.split(r"\n|(?<=\w{3}[.!?]) +", text)
    return [piece for sentence in sentences for piece in textwrap.wrap(sentence.strip(), _LONGEST)]
