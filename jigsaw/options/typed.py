"""The options of `make` as keyword arguments, for type checkers and editors. A test keeps them equal to the tables."""

from jigsaw.options.typed_output import Amount, Count, Location, OutputOptions, Pair

__all__ = ["MakeOptions", "OutputOptions", "TrimeshOptions", "WriteOptions"]


class TrimeshOptions(OutputOptions, total=False):
    texture: bool


class WriteOptions(OutputOptions, total=False):
    force: bool
    kerf: Amount
    min_wall: Amount
    format: str | None  # of an output that is an open file


class MakeOptions(OutputOptions, total=False):
    grid: Pair
    pieces: Count
    size: Pair
    cell: Amount
    seed: Count
    cut: object
    growth: Amount
    jiggle: Amount
    corner_radius: Amount
    style: object
    tab_size: Amount
    neck: Amount
    head: Amount
    concavity: Amount
    tab_offset: Amount
    wave: Amount
    variation: Amount
    min_wall: Amount
    kerf: Amount
    fits: str | None
    fit_tolerance: Amount
    focus: object
    crop: object
    turn_to_fit: bool | None
    avoid: object
    keep: object
    outline: object
    model: Location
    whimsy: object
    whimsies: Count
    theme: str | None
    void: object
    inscribe: object
    whimsy_size: Amount
    font: Location
    engrave_names: bool | None
    face: str | None
    strokes: str | None
    letter_holes: str | None
    color_line: bool | None
    color_strength: Amount
    assemblies: Count
    decoys: Count
