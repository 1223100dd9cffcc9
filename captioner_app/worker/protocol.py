"""What the window and its worker process say to each other."""

from dataclasses import dataclass
from pathlib import Path

from captioner_app.describe.description import Description

# Requests.


@dataclass(frozen=True)
class Load:
    model: str
    device: str


@dataclass(frozen=True)
class Describe:
    """Replaces any earlier one. Answered by Found, Opened, then Described; or at any point by Failed."""

    number: int
    source: Path | bytes
    step: int = 0  # describe the picture this many places on in the same folder


@dataclass(frozen=True)
class Show:
    """Only open the picture, with at least this much detail. Answered by Opened or Failed."""

    number: int
    source: Path | bytes
    side: int


@dataclass(frozen=True)
class Cancel:
    pass


# Events.


@dataclass(frozen=True)
class SettingUp:
    stage: str
    share: float


@dataclass(frozen=True)
class Loaded:
    model: str
    device: str


@dataclass(frozen=True)
class LoadFailed:
    reason: str


@dataclass(frozen=True)
class Found:
    number: int
    path: Path | None
    place: int = 0  # counted from 1, after a step
    count: int = 0


@dataclass(frozen=True)
class Opened:
    number: int
    width: int
    height: int
    rgb: bytes


@dataclass(frozen=True)
class Described:
    number: int
    description: Description


@dataclass(frozen=True)
class Failed:
    number: int
    reason: str
