"""Figures: the silhouettes that become whimsies, voids and outlines."""
