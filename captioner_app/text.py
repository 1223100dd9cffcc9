"""Keeps text from files and models from acting on a terminal, a voice or a file format."""


def plain(text: str) -> str:
    """`text` on one line, with a space for each control character."""
    return "".join(character if character.isprintable() else " " for character in text)
