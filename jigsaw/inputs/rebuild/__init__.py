"""Puzzles rebuilt from cut files. `read.rebuild` runs the stages:

choose    which shapes are cut lines, and what their layers say about them
ends      loose segments joined into a network, with ends that miss their junction mended
hooks     lines straightened where they hook across each other at a junction
pieces    the regions of the network, without those that `extras` finds to be no pieces
corners   where the outline has corners
grid      rows and columns, if there are any
"""
