"""What it costs to refuse a cut file that is past the limit, against checking a file a hundredth of its size."""

from pathlib import Path

from benches.measure import command, expect
from jigsaw.inputs.rebuild.read import MOST_SEGMENTS

_CHECK = """
import sys, jigsaw
try:
    print(jigsaw.check(sys.argv[1]).report.pieces)
except jigsaw.JigsawError as error:
    print(error)
"""
_LINES = 50  # each way, so the grid has 49 x 49 pieces


def _grid(segments: int) -> list[list[tuple[float, float]]]:
    """Straight cuts 20 mm apart, drawn in about this many segments in all."""
    steps, side = segments // (2 * _LINES), 20 * (_LINES - 1)
    across = [[(round(side * step / steps, 3), 20.0 * line) for step in range(steps + 1)] for line in range(_LINES)]
    return across + [[(y, x) for x, y in line] for line in across]


def _svg(segments: int) -> str:
    paths = "".join(f'<path d="M{"L".join(f"{x} {y}" for x, y in line)}"/>' for line in _grid(segments))
    return f'<svg width="980mm" viewBox="0 0 980 980" fill="none" stroke="black">{paths}</svg>'


def _dxf(segments: int) -> str:
    points = ("".join(f"10\n{x}\n20\n{y}\n" for x, y in line) for line in _grid(segments))
    return "0\nSECTION\n2\nENTITIES\n" + "".join(f"0\nLWPOLYLINE\n{text}" for text in points) + "0\nENDSEC\n0\nEOF\n"


def run(quick: bool, folder: Path) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    too_many = MOST_SEGMENTS * 11 // 10
    for suffix, write in [("svg", _svg), ("dxf", _dxf)][: 1 if quick else 2]:
        path = folder / f"limit.{suffix}"
        path.write_text(write(too_many // 100))
        accepted, printed = command("-c", _CHECK, path)
        expect(int(printed) == (_LINES - 1) ** 2, "the small file was misread")
        path.write_text(write(too_many))
        refused, printed = command("-c", _CHECK, path)
        expect("limit" in printed, "the large file was not refused")
        path.unlink()
        rows.append(
            {
                "format": suffix.upper(),
                "segments": too_many,
                "refused in, s": refused.wall,
                "peak MB": refused.peak_mb,
                "times the check of 1% of it": refused.cpu / accepted.cpu,
            }
        )
    return rows
