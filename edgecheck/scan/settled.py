"""Read what someone typed about numbered shapes: that they are pieces, or that they are not."""

import re
from collections.abc import Iterable
from typing import cast

from edgecheck.errors import EdgecheckError
from edgecheck.scan.result import PieceKind
from edgecheck.words import quoted

_CLASS = "(?:corner|edge|interior)"
_SAID = re.compile(rf"#?(\d{{1,7}})\??(?:[=:]({_CLASS}(?:\+{_CLASS})*))?")


def parse_settled(pieces: Iterable[str], others: Iterable[str]) -> dict[int, tuple[PieceKind, ...] | None]:
    """Map each number to the classes that were named for it, or to None if it is no piece.

    A text lists shapes, such as "3, 7=edge, 9=edge+interior".
    """
    said: dict[int, tuple[PieceKind, ...] | None] = {}
    for texts, is_piece in (pieces, True), (others, False):
        for word in re.findall(r"[^\s,;]+", re.sub(r"\s*([=:+])\s*", r"\1", ",".join(texts).lower())):
            found = _SAID.fullmatch(word)
            if not found or (found[2] and not is_piece):
                example = "12, 12=edge or 12=corner+interior" if is_piece else "12"
                raise EdgecheckError(f"{quoted(word)} names no shape; give its number, such as {example}")
            kinds = cast("tuple[PieceKind, ...]", tuple(re.findall(_CLASS, found[2] or ""))) if is_piece else None
            if said.setdefault(int(found[1]), kinds) != kinds:
                raise EdgecheckError(f"shape {int(found[1])} is named twice, in different ways")
    return said
