"""Describes whole folders: the scan, the journal, reports, sidecars and embedded alt text."""
