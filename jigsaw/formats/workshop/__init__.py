"""Pieces laid out for a laser cutter, a paper printer or a 3D printer."""
