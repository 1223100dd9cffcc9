"""Synthetic pictures whose captions are true by construction."""
