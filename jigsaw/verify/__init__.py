"""Measurements of a puzzle: classes, walls, locks, false fits and assemblies."""
