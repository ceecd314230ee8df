"""Boards that are no plain lattice: random cuts, and any cut with an outline, whimsies or voids."""
