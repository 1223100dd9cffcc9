"""What Captioner says about a picture."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Description:
    path: str | None  # as given; None for bytes or a PIL image
    caption: str  # never empty: with no guess to give, it says why
    text: str = ""  # words read in the picture
    warnings: list[str] = field(default_factory=list)
    model: str
    device: str
