"""Each reader is fed generated and mutated files. It gives a result or a `JigsawError`, and nothing else.

JIGSAW_FUZZ_ROUNDS sets how many, for a longer hunt.
"""

import io
import os
import random
import re
from contextlib import suppress
from pathlib import Path

import drawn
import pytest
import shapely
from PIL import Image

import jigsaw

ROUNDS = int(os.environ.get("JIGSAW_FUZZ_ROUNDS", 20))
NUMBER = re.compile(rb"-?\d+(\.\d+)?")
ODD_NUMBERS = b"0 -1 1e-12 1e9 1e300 1e999 nan 4294967296 0.5 - 1,5".split()


def mutated(data, luck):
    """With a few numbers changed, bytes spoiled, or stretches lost or repeated."""
    for _ in range(luck.choice([1, 1, 2, 5])):
        at, way = luck.randrange(len(data) + 1), luck.randrange(8)
        stop = at + luck.choice([1, 4, 40])
        if way < 4 and (number := NUMBER.search(data, at)):
            new = luck.choice(ODD_NUMBERS) if way < 2 else b"%d" % luck.randrange(100)
            data = data[: number.start()] + new + data[number.end() :]
        else:
            middle = luck.choice([b"", data[at:stop] * 2, luck.randbytes(stop - at)])
            data = data[:at] + middle + (data[stop:] if luck.random() < 0.9 else b"")
    return data


def clip_art(luck):
    """Shapes that cross, repeat and hide each other. Few and round coordinates make edges meet exactly."""
    coarse = luck.choice([1, 1, 20])

    def numbers(count):
        return " ".join(str(luck.randrange(0, 101, coarse)) for _ in range(count))

    def shape():
        steps = [luck.choice([f"C{numbers(6)}", f"L{numbers(2)}", f"A{numbers(3)} 0 1 {numbers(2)}"]) for _ in range(3)]
        return f'<path d="M{numbers(2)}{"".join(steps[: luck.randint(1, 3)])}{luck.choice(["Z", "Z", ""])}"'

    def paint():
        fill, stroke = luck.choice(["black", "white", "red", "none"]), luck.choice(["none", "none", "black", "white"])
        more = luck.choice(["", "", "", 'fill-rule="evenodd"', 'clip-path="url(#c)"', 'transform="rotate(30 50 50)"'])
        return f' fill="{fill}" stroke="{stroke}" stroke-width="{luck.choice([0, 0.3, 1, 8])}" {more}/>'

    shapes = [shape() for _ in range(3)]
    body = "".join(luck.choice(shapes) + paint() for _ in range(luck.randint(1, 6)))
    return f'<svg viewBox="0 0 100 100"><clipPath id="c">{shape()}/></clipPath>{body}</svg>'.encode()


@pytest.fixture(scope="module")
def files():
    """A sound file of each kind, by its suffix."""
    picture = Image.new("RGB", (24, 16), "white")
    picture.paste("navy", (4, 4, 18, 12))
    made = jigsaw.make(picture, grid="2x2", seed=1)
    found = {kind: made.to_bytes(kind) for kind in ("svg", "dxf", "json", "stl", "glb")}
    for kind in ("png", "jpeg", "tiff", "webp", "avif", "gif"):
        picture.save(file := io.BytesIO(), kind)
        found[kind] = file.getvalue()
    found["heic"] = Path(__file__).with_name("turned.heic").read_bytes()
    found["obj"] = b"o a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2/1 3/1 4/1\nf -4 -1 -2\n"
    found["text.stl"] = b"solid a\n%sendsolid a\n" % (
        b"facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n" * 2
    )
    uses = '<component objectid="1"/><component objectid="1" transform="1 0 0 0 1 0 0 0 1 0 0 1"/>'
    found["3mf"] = drawn.model(
        f'<object id="2"><components>{uses}</components></object>', '<item objectid="2"/>'
    ).encode()
    return found


def figure(data):
    shape = jigsaw.load_figure(data).shape
    assert shape.area > 0 and shapely.get_dimensions(shapely.get_parts(shape)).min() == 2


def regions(data):
    assert shapely.is_valid(jigsaw.read_regions(data, (200, 200)).polygons).all()


def picture(data):
    assert jigsaw.load_picture(data).mode == "RGB"


def assert_read_or_refused(read, data):
    try:
        with suppress(jigsaw.JigsawError):
            read(data)
    except Exception as error:
        error.add_note(f"The file began {data[:1500]!r}")
        raise


@pytest.mark.parametrize("read", [figure, regions, jigsaw.check])
def test_generated_drawings(read):
    for seed in range(ROUNDS):
        assert_read_or_refused(read, clip_art(random.Random(seed)))


@pytest.mark.parametrize("read", [figure, regions])
@pytest.mark.parametrize("kind", ["svg", "dxf"])
def test_mutated_drawings(files, read, kind):
    for seed in range(ROUNDS // 2):
        assert_read_or_refused(read, mutated(files[kind], random.Random(seed)))


@pytest.mark.parametrize("kind", ["svg", "dxf", "json", "stl", "text.stl", "glb", "obj", "3mf"])
def test_mutated_puzzles(files, kind):
    for seed in range(ROUNDS):
        data = mutated(files[kind], random.Random(seed))
        data = drawn.zipped_model(data) if kind == "3mf" else data
        assert_read_or_refused(lambda data: jigsaw.check(data, name=f"a.{kind}").to_dict(), data)


@pytest.mark.parametrize("kind", ["png", "jpeg", "tiff", "webp", "avif", "gif", "heic"])
def test_mutated_pictures(files, kind):
    for seed in range(ROUNDS):
        assert_read_or_refused(picture, mutated(files[kind], random.Random(seed)))


def test_an_absurd_stroke_is_refused():
    with pytest.raises(jigsaw.JigsawError, match="km wide"):
        figure(b'<svg><path d="M0 0H9V9Z" stroke="red" stroke-width="1e300"/></svg>')


def test_clip_art_whose_overlays_leave_stray_lines_is_a_figure():
    for seed in (243, 446, 558):
        figure(clip_art(random.Random(seed)))
