"""The built-in voice, screen readers, and the announcer that chooses between them."""
