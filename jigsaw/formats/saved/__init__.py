"""The saved puzzle: its design, curves, pieces and picture, as JSON. docs/saved-puzzle.md defines it."""

FORMAT, VERSION = "jigsawkit-puzzle", 2

LARGEST_FILE = 500_000_000
