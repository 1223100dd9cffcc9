"""Turns a file or bytes into one upright sRGB picture, and that into a model's input."""
