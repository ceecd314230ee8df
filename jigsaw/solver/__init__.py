"""The solver: counts the ways in which a pile of pieces goes together by shape alone."""
