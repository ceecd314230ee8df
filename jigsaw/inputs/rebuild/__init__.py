"""Puzzles rebuilt from cut files: loose lines are joined at their ends, and then traced into regions."""
