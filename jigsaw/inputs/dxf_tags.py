"""Load a DXF document, supplying the structure that scripts often leave out.

`ezdxf.recover` is not used: it reads the number 1,5 as 1, and a file that was cut short as a smaller drawing.
"""

import io
import re
from collections.abc import Iterable, Iterator

from ezdxf.document import Drawing as Document
from ezdxf.lldxf import repair
from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader
from ezdxf.lldxf.types import DXFTag

from jigsaw.inputs.shapes import MAX_ELEMENTS, UnreadableError, too_many_segments

TOO_MANY_ENTITIES = f"has more than the limit of {MAX_ELEMENTS:,} entities, counting copies"

# ezdxf finds the data of these entities only after their subclass marker.
_SUBCLASSES = {"LWPOLYLINE": "AcDbPolyline", "SPLINE": "AcDbSpline", "HATCH": "AcDbHatch"}
_TYPE, _MARKER = 0, 100
_HANDLE_CODES = {5, 102, 330, 360}
_COMMON_CODES = {6, 8, 48, 60, 62, 67, 370, 420}  # layer, color and the like
_END_OF_SECTION, _END_OF_FILE = DXFTag(_TYPE, "ENDSEC"), DXFTag(_TYPE, "EOF")
_HEADER = re.compile(r"SECTION\s+2\s+HEADER")
_POINT = re.compile(r"\n *10\n.*\n *20\n")


def load_document(content: str | bytes, most_segments: int) -> Document:
    """Load the text of a DXF file, or the bytes of a binary one. ezdxf raises many kinds if it is damaged."""
    if isinstance(content, bytes):
        return Document.load(binary_tags_loader(content))
    _refuse_too_large(content, most_segments)
    # With a space after a keyword, ezdxf would skip a whole section without a word.
    tags = (DXFTag(code, value.strip()) for code, value in ascii_tags_loader(io.StringIO(content.strip() + "\n")))
    completed = _completed(repair.tag_reorder_layer(tags))
    if any(f"\n{kind}" in content for kind in _SUBCLASSES):
        completed = _at_least_r2000(completed, has_header=bool(_HEADER.search(content)))
    return Document.load(completed)


def _at_least_r2000(tags: Iterable[DXFTag], has_header: bool) -> Iterator[DXFTag]:
    """ezdxf takes a file with no version for R12, and then drops the flags of newer entities, such as "closed"."""
    header, version = DXFTag(2, "HEADER"), [DXFTag(9, "$ACADVER"), DXFTag(1, "AC1015")]
    if not has_header:
        yield from (DXFTag(_TYPE, "SECTION"), header, *version, _END_OF_SECTION)
    for tag in tags:
        yield version[1] if tag.code == 1 and tag.value.startswith("AC100") else tag
        if tag == header:
            yield from version  # one that the file states comes later, and wins


def _refuse_too_large(text: str, most_segments: int) -> None:
    """Count in the text, since ezdxf takes minutes to load a file that is past the limits."""
    if sum(text.count(f"\n{kind}\n") for kind in ("LINE", "ARC", "LWPOLYLINE", "SPLINE")) > MAX_ELEMENTS:
        raise UnreadableError(TOO_MANY_ENTITIES)
    most_points = most_segments * (3 if "\nSPLINE\n" in text else 1)
    if text.count("10\n") > most_points and sum(1 for _ in _POINT.finditer(text)) > most_points:
        raise too_many_segments(most_segments)


def _completed(tags: Iterable[DXFTag]) -> Iterator[DXFTag]:
    """Add missing subclass markers, and either of the two tags that end a file if only the other is there."""
    entity: list[DXFTag] = []
    for tag in tags:
        if tag.code == _TYPE:
            yield from _with_markers(entity)
            if tag.value == "EOF" and entity[:1] != [_END_OF_SECTION]:
                yield _END_OF_SECTION
            entity = []
        entity.append(tag)
    yield from entity
    if entity == [_END_OF_SECTION]:
        yield _END_OF_FILE


def _with_markers(entity: list[DXFTag]) -> list[DXFTag]:
    subclass = _SUBCLASSES.get(entity[0].value) if entity else None
    if subclass is None or sum(tag.code == _MARKER for tag in entity) >= 2:
        return entity
    handles = [tag for tag in entity if tag.code in _HANDLE_CODES]
    common = [tag for tag in entity if tag.code in _COMMON_CODES]
    others = _HANDLE_CODES | _COMMON_CODES | {_TYPE, _MARKER}
    own = [tag for tag in entity if tag.code not in others]
    return [entity[0], *handles, DXFTag(_MARKER, "AcDbEntity"), *common, DXFTag(_MARKER, subclass), *own]
