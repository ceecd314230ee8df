"""Whole jobs: make, load, check and write."""
