"""Reads results and references in COCO's formats."""

from collections import defaultdict
from pathlib import Path

from captioner_app.errors import CaptionerError
from trainer.data.readers import read_json


def _captions_by_picture(path: Path) -> dict[str, list[str]]:
    """A list of {"image_id", "caption"}, the same under "annotations", or {image id: [captions]}."""
    content = read_json(path)
    entries = content.get("annotations", content) if isinstance(content, dict) else content
    if isinstance(entries, dict):
        listed = ((key, value if isinstance(value, list) else [value]) for key, value in entries.items())
        entries = [{"image_id": key, "caption": text} for key, texts in listed for text in texts]
    found = defaultdict(list)
    for number, entry in enumerate(entries if isinstance(entries, list) else [None], 1):
        if (
            not isinstance(entry, dict)
            or "image_id" not in entry
            or not isinstance(entry.get("caption"), str)
        ):
            raise CaptionerError(f"Entry {number} of {path.name} needs an image_id and a caption.")
        key = entry["image_id"]
        found[str(int(key) if isinstance(key, float) else key).strip()].append(entry["caption"])
    if not found:
        raise CaptionerError(f"{path.name} holds no captions.")
    return found


def read_pairs(results: Path, references: Path) -> tuple[list[str], list[list[str]]]:
    """Each result, and its picture's references."""
    candidates, truth = _captions_by_picture(results), _captions_by_picture(references)
    for key, captions in candidates.items():
        if len(captions) > 1:
            raise CaptionerError(f"{results.name} has {len(captions)} captions for image {key}. Give one.")
        if key not in truth:
            raise CaptionerError(f"{references.name} has no captions for image {key}.")
    return [captions[0] for captions in candidates.values()], [truth[key] for key in candidates]
