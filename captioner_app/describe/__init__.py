"""Turns pictures into descriptions."""
