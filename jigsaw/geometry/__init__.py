"""Curves, ragged arrays and keyed randomness. Nothing here knows what a puzzle is."""
