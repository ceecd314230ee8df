"""The output options as keyword arguments, for type checkers and editors. A test keeps these equal to the tables."""

import os
from collections.abc import Sequence
from typing import TypeAlias, TypedDict

Amount: TypeAlias = float | str | None
Count: TypeAlias = int | str | None
Pair: TypeAlias = Sequence[float | str] | None  # such as (38, 27) or "70x50cm"
Texts: TypeAlias = Sequence[str] | None
Location: TypeAlias = str | os.PathLike[str] | None


class OutputOptions(TypedDict, total=False):
    preset: Texts
    relief: Amount
    relief_step: Amount
    invert_relief: bool | None
    colors: int | Texts
    stepped: bool | None
    color_depth: Amount
    nozzle: Amount
    thickness: Amount
    bevel: Amount
    bevel_segments: Count
    gap: Amount
    points: Count
    tolerance: Amount
    layout: str | None
    sheet: Pair
    bed_margin: Amount
    spacing: Amount
    tray: bool | None
    tray_width: Amount
    stl_pieces: Location
    ids: bool | None
    preview_size: Count
    title: str | None
    card: Location
    jobs: Count
    part_size: Count
    stroke_width: Amount
    stroke_color: Texts
    grow: Amount
    feed: Amount
    mirror: bool | None
    numbers: bool | None
    engrave: bool | None
    marks: bool | None
    print: Location
    paper: Location
    page: Pair
    print_bleed: Amount
    sprites: Location
    atlas: Location
    atlas_page: Count
    sprite_width: Count
    sprite_bleed: Count
    sprite_bevel: Amount
    scatter: bool | None
    compact: bool | None
    colliders: bool | None
