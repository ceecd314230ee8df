"""Readers for the files that users bring: pictures, and SVG or DXF drawings."""
