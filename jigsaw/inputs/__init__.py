"""Readers for the files that users bring: pictures, drawings, maps, cut files and meshes."""
