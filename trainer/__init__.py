"""Trains captioning models, and exports them as bundles for the app."""

import captioner_app  # noqa: F401  (turns telemetry off before any library loads)
