"""A description as it is heard: the doubt comes first."""

from captioner_app import messages
from captioner_app.describe.description import Description


def spoken(description: Description) -> str:
    if "unsure" in description.warnings:
        return messages.UNSURE.format(caption=description.caption)
    return description.caption
