"""Turns torch models into bundles."""
