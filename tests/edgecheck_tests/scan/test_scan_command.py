"""`edgecheck scan`: the files that it reads and writes, its exits, and its errors."""

import io
import json
import shutil
import struct
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from edgecheck import EdgecheckError, scan_pictures
from edgecheck.scan.marking import COLORS

PIECES = Path(__file__).parents[3] / "examples" / "pieces.jpg"


@pytest.fixture(scope="module")
def corners(photos):
    return Image.open(io.BytesIO(photos.photograph(photos.cut_pieces(2, 2, 1), photos.Scene(cell_pixels=50), 1)[0]))


def saved(image, form, **options):
    image.save(content := io.BytesIO(), form, **options)
    return content.getvalue()


def test_json_has_the_promised_keys_and_a_gap_exits_1(run):
    result = run("scan", PIECES, "--json")
    counts = {"pieces": 24, "corner": 4, "edge": 12, "interior": 8, "border": 16, "tabs": 38, "blanks": 38}
    verdict = {"doubtful": 0, "grid": [6, 4], "expected_border": 16, "gap": 0}
    assert result.exit_code == 0
    assert (counts | verdict).items() <= json.loads(result.stdout).items()
    result = run("scan", PIECES, "--grid", "7x4")
    assert (result.exit_code, "edge +2" in result.stdout, "interior +2" in result.stdout) == (1, True, True)


def test_shapes_are_settled_by_number(run):
    found = json.loads(run("scan", PIECES, "--json", "--not-piece", "1, 2", "--piece", "3 = Edge+edge").stdout)
    assert [shape["kind"] for shape in found["pictures"][0]["shapes"][:3]] == ["ignored", "ignored", "edge"]
    assert found["pieces"] == 23


def test_the_marked_picture_outlines_each_piece_in_its_color():
    scan = scan_pictures(PIECES.read_bytes())
    marked = Image.open(io.BytesIO(scan.marked_picture("png")))
    width, height = scan.pictures[0].size
    scale = marked.width / width
    for shape in scan.shapes:
        x, y = np.array(shape.outline[0]) * scale
        assert marked.getpixel((x, y + marked.height - round(height * scale))) == COLORS[shape.kind]
    assert [shape.number for shape in scan.shapes] == list(range(1, 25))


def test_several_pictures_share_one_marked_file(run, tmp_path, corners):
    corners.save(tmp_path / "a.png")
    result = run("scan", tmp_path / "a.png", PIECES, tmp_path / "a.png", "-o", tmp_path / "marked.JPG")
    assert ("same picture" in result.stderr, result.stdout[:9]) == (True, "28 pieces")
    with Image.open(tmp_path / "marked.JPG") as marked:
        assert (marked.format, marked.width > 2400) == ("JPEG", True)


def test_each_kind_of_picture(corners):
    deep = Image.fromarray(np.asarray(corners.convert("L")).astype(np.uint16) * 257)
    cut_out = Image.merge("RGBA", [*corners.split(), corners.convert("L").point(lambda level: 255 * (level > 90))])
    files = [saved(deep, "PNG"), saved(cut_out, "PNG"), saved(corners.convert("CMYK"), "JPEG"), saved(corners, "TIFF")]
    for file in [*files, io.BytesIO(files[0]), Path(__file__).with_name("four-corners.heic")]:
        assert scan_pictures(file).grid == (2, 2)


def test_every_page_of_a_tiff_counts_and_a_photo_is_turned_upright(corners):
    assert scan_pictures(saved(corners, "TIFF", save_all=True, append_images=[Image.open(PIECES)])).pieces == 28
    (exif := Image.Exif())[0x0112] = 6
    assert scan_pictures(saved(corners, "JPEG", exif=exif)).pictures[0].size == corners.size[::-1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent.jpg", "cannot read absent.jpg"),
        (".", "cannot read"),
        ("empty.jpg", "not a JPEG"),
        ("short.jpg", "cut short"),
        ("huge.png", "300 megapixels"),
        ("raw.tif", "camera raw"),
        ("table.png", "no pieces were found in table.png"),
        ("dot.png", "no pieces"),
        ("harbor.jpg", "no pieces"),
        ("good.jpg -o GOOD.jpg", "replace the input"),
        ("good.jpg -o marked.pdf", ".png"),
        ("good.jpg --grid 0x3", "at least 1"),
        ("good.jpg --piece 3=round", "12=edge"),
        ("good.jpg --piece 3 --not-piece 3", "twice"),
        ("good.jpg --not-piece 99", "from 1 to 24"),
    ],
)
def test_bad_input_gets_one_line(run, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PIECES, "good.jpg")
    shutil.copy(PIECES.with_name("harbor.jpg"), "harbor.jpg")
    Path("empty.jpg").touch()
    Path("short.jpg").write_bytes(PIECES.read_bytes()[:20_000])
    Image.effect_noise((200, 150), 5).save("table.png")
    Image.new("RGB", (1, 1)).save("dot.png")
    Image.new("RGB", (9, 9)).save("raw.tif", tiffinfo={50706: b"\1\4\0\0"})
    dot = Path("dot.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 18_000, 17_000) + dot[24:29]
    Path("huge.png").write_bytes(dot[:12] + header + struct.pack(">I", zlib.crc32(header)) + dot[33:])
    result = run("scan", *arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr


def test_without_opencv_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    with pytest.raises(EdgecheckError, match=r"jigsawkit\[scan\]"):
        scan_pictures(PIECES)
