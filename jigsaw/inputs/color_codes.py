"""The numbers by which HEIC, AVIF and PNG state their colors. Pillow passes on only those of HEIC."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from PIL import Image


class ColorCodes(NamedTuple):
    """As ITU-T H.273 numbers them."""

    primaries: int
    transfer: int
    is_narrow: bool = False  # whether the decoded values still run from 16 to 235


def color_codes(image: Image.Image, data: bytes) -> ColorCodes | None:
    """The codes of an image that was decoded from `data`, which is empty if the file is not at hand."""
    if nclx := image.info.get("nclx_profile"):
        return ColorCodes(nclx["color_primaries"], nclx["transfer_characteristics"])
    with suppress(struct.error, LookupError):  # a box or a chunk that is missing or cut short states nothing
        if image.format == "PNG":
            return _of_png(data)
        if image.format == "AVIF":
            return _of_avif(memoryview(data))
    return None


def _of_png(data: bytes) -> ColorCodes | None:
    at = 8  # past the signature
    while (head := struct.unpack_from(">I4s", data, at))[1] != b"IDAT":
        if head[1] == b"cICP":
            primaries, transfer, _, is_full = struct.unpack_from("4B", data, at + 8)
            return ColorCodes(primaries, transfer, not is_full)
        at += 12 + head[0]
    return None


def _of_avif(data: memoryview) -> ColorCodes | None:
    """Those of the primary item: a gain map beside it has codes of its own, which say HDR."""
    meta = dict(_boxes(dict(_boxes(data))[b"meta"][4:]))
    primary = int.from_bytes(meta[b"pitm"][4:])
    groups = dict(_boxes(meta[b"iprp"]))
    properties = list(_boxes(groups[b"ipco"]))
    for number in _property_numbers(groups[b"ipma"], primary):
        kind, body = properties[number - 1]
        if number and kind == b"colr" and bytes(body[:4]) == b"nclx":
            return ColorCodes(*struct.unpack_from(">HH", body, 4))
    return None


def _boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """Yield the type and content of each box, up to one with a special size, which only pixels need."""
    while len(data) >= 8 and (size := int.from_bytes(data[:4])) >= 8:
        yield bytes(data[4:8]), data[8:size]
        data = data[size:]


def _property_numbers(associations: memoryview, item: int) -> list[int]:
    """Return the numbers, from 1, of an item's properties. The top bit of each only marks it as essential."""
    id_bytes = 4 if associations[0] else 2
    code, mask = ("H", 0x7FFF) if associations[3] & 1 else ("B", 0x7F)
    at = 8
    while True:
        found, numbers = int.from_bytes(associations[at : at + id_bytes]), f">{associations[at + id_bytes]}{code}"
        at += id_bytes + 1
        if found == item:
            return [number & mask for number in struct.unpack_from(numbers, associations, at)]
        at += struct.calcsize(numbers)
