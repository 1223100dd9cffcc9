"""Makes a model's raw text fit to be spoken."""

import re

from captioner_app.text import plain

_SENTENCE_END = re.compile(r"[.!?][\"'”)]*(?=\s|$)")


def sentence(text: str, finished: bool) -> str:
    """Tidy `text`, cutting an unfinished one back to where it last made sense. "" if it has no words."""
    text = " ".join(plain(text).split())
    if not finished:
        ends = [end.end() for end in _SENTENCE_END.finditer(text)]
        text = text[: ends[-1]] if ends else text.rpartition(",")[0] or text.rpartition(" ")[0]
    text = re.sub(r" ([.,])(?= |$)", r"\1", text).rstrip(",;: ")
    if not any(character.isalnum() for character in text):
        return ""
    ended = any(end.end() == len(text) for end in _SENTENCE_END.finditer(text))
    return text[0].upper() + text[1:] + ("" if ended else ".")
