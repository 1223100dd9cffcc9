"""Reads captioned pictures, splits them, and packs them into batches."""
