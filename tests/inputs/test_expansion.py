"""Small files that stand for a great deal of work are refused within caps on memory and time."""

import io
import json
import math
import struct
import subprocess
import sys

import drawn
import ezdxf
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these caps")

CAPPED = """
import pathlib, resource, sys, jigsaw
resource.setrlimit(resource.RLIMIT_AS, (1_500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for reader in sys.argv[2:]:
    try:
        getattr(jigsaw, reader)(sys.argv[1])
    except jigsaw.JigsawError as error:
        print(error)
"""


def copies(leaf, levels, definitions=""):
    """Eight times as many on each level, each a little further along."""
    groups = [f'<g id="a0">{leaf}</g>']
    for level in range(1, levels + 1):
        uses = "".join(f'<use href="#a{level - 1}" x="{n * level / 3}" y="{n * n * level / 90}"/>' for n in range(8))
        groups.append(f'<g id="a{level}">{uses}</g>')
    return (
        f'<svg viewBox="0 0 99 99"><defs>{definitions}{"".join(groups)}</defs><use href="#a{levels}"/></svg>'.encode()
    )


def circles_dxf():
    document, text = ezdxf.new(units=4), io.StringIO()
    document.blocks.new("a").add_circle((0, 0), 20)
    document.modelspace().add_blockref("a", (0, 0)).grid((700, 700), (0.1, 0.1))
    document.write(text)
    return text.getvalue().encode()


def components(levels):
    uses = ((n + 1, f'<component objectid="{n}"/>' * 10) for n in range(1, levels + 1))
    objects = "".join(f'<object id="{n}"><components>{own}</components></object>' for n, own in uses)
    return drawn.threemf(objects, f'<item objectid="{levels + 1}"/>')


def glb_of_zeros():
    header = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}] * 100,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"componentType": 5126, "count": 9_000_000, "type": "VEC3"}],
    }
    text = json.dumps(header).encode()
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text


RING = '<circle cx="30" cy="30" r="20" fill="none" stroke="black"/>'
STAR = " ".join(f"{50 + 45 * math.cos(3.1 * n):.3f} {50 + 45 * math.sin(3.1 * n):.3f}" for n in range(8000))
CLIPPED = '<rect width="90" height="90" clip-path="url(#c)"/>'
NESTED = "".join(f"M{n} {n}H{9000 - n}V{9000 - n}H{n}z" for n in range(4000))
DRAWINGS, MESHES = ["load_figure", "read_regions", "check"], ["check"]
FILES = {
    "rings": (lambda: copies(RING, 4), DRAWINGS, "all over each other"),
    "a star as a clip": (
        lambda: copies(CLIPPED, 0, f'<clipPath id="c"><path d="M{STAR}"/></clipPath>'),
        MESHES,
        "cross",
    ),
    "clips": (lambda: copies(CLIPPED, 5, f'<clipPath id="c">{RING}</clipPath>'), DRAWINGS, "10,000 clipped shapes"),
    "nested rings": (lambda: f'<svg><path d="{NESTED}"/></svg>'.encode(), DRAWINGS[:2], "too many to fill"),
    "styles": (
        lambda: f"<svg><style>{'g g g g g *{fill:red}' * 99}</style>{'<g>' * 50}{'</g>' * 50}</svg>".encode(),
        DRAWINGS,
        "style sheet",
    ),
    "blocks": (circles_dxf, DRAWINGS, "segments"),
    "tags": (lambda: drawn.threemf("<a/>" * 1_100_000), MESHES, "limit of 1,000,000 XML tags"),
    "more tags": (lambda: drawn.threemf("<a/>" * 21_000_000), MESHES, "limit of 20,000,000 XML tags"),
    "a long tag": (lambda: drawn.threemf(f'<a b="{"c" * 20_000_000}"/>'), MESHES, "longer than the limit"),
    "components": (lambda: components(6), MESHES, "limit of 200,000 objects"),
    "zeros": (glb_of_zeros, MESHES, "limit of 10,000,000 triangles"),
}


@pytest.mark.long
@pytest.mark.parametrize("kind", FILES)
def test_a_file_that_expands_is_refused(kind, tmp_path, monkeypatch):
    make, readers, words = FILES[kind]
    (tmp_path / "a.file").write_bytes(make())
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread reserves memory
    done = subprocess.run([sys.executable, "-c", CAPPED, tmp_path / "a.file", *readers], capture_output=True, text=True)
    assert (done.returncode, [words in line for line in done.stdout.splitlines()]) == (0, [True] * len(readers)), done
