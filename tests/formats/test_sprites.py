import json
import subprocess
import sys

import numpy as np
import pytest
import shapely
from formats.reading import alpha_sum, box_of, contents, ramps, read_sprites
from PIL import Image

import jigsaw


def test_alphas_sum_to_full_inside_the_board_and_to_nothing_outside(any_puzzle, tmp_path):
    any_puzzle.write(sprites=tmp_path, preset="game")
    total, picture = alpha_sum(tmp_path), np.asarray(any_puzzle.picture)
    assert total.shape == picture.shape[:2]
    scale = np.divide(any_puzzle.picture.size, any_puzzle.puzzle.size)
    polygons = shapely.transform(any_puzzle.to_shapely(0.002), lambda points: points * scale)
    board = shapely.union_all(polygons)
    y, x = np.mgrid[: total.shape[0], : total.shape[1]] + 0.5
    rectangular = board.area > total.size - 0.01
    inside = True if rectangular else shapely.contains_xy(board.buffer(-0.8), x, y)
    assert np.abs(total - 255)[inside].max() <= 2
    assert not total[~shapely.contains_xy(board.buffer(0.8), x, y)].any()
    for (piece, pixels), polygon in zip(read_sprites(tmp_path)[1], polygons, strict=True):
        alpha, box = pixels[..., 3], box_of(piece, pixels)
        assert alpha.sum() / 255 == pytest.approx(polygon.area, abs=0.02 * polygon.length)
        assert shapely.contains_xy(polygon, x[box], y[box])[alpha == 255].all()
        assert np.array_equal(pixels[..., :3][alpha > 0], picture[box][alpha > 0])


def test_the_command_writes_the_manifest(tmp_path):
    ramps(100, 61).save(tmp_path / "picture.png")
    command = [sys.executable, "-m", "jigsaw", "make", "picture.png", "--grid", "3x3", "--preset", "game"]
    subprocess.run([*command, "--seed", "1", "--sprites", "out"], cwd=tmp_path, check=True, capture_output=True)
    manifest, sprites = read_sprites(tmp_path / "out")
    assert list(manifest) == ["width", "height", "pieces"]
    assert (manifest["width"], manifest["height"]) == (100, 61)
    first = {"id": 0, "file": "piece_0_0.png", "x": 0, "y": 0, "kind": "corner", "neighbors": [1, 3]}
    assert first.items() <= manifest["pieces"][0].items()
    assert [piece["kind"][0] for piece, _ in sprites] == list("ceceiecec")
    assert sprites[4][0]["neighbors"] == [1, 3, 5, 7]
    assert len(np.unique(sprites[4][1][..., 3])) > 50, "edges are antialiased"


@pytest.mark.parametrize("width", [15, 23, 97, 1001])
def test_any_width_is_covered(ribbon, tmp_path, width):
    notes = ribbon.write(sprites=tmp_path, sprite_width=width).notes
    assert alpha_sum(tmp_path).shape == (round(width * 307 / 401), width)
    assert np.abs(alpha_sum(tmp_path) - 255).max() <= 2
    assert any("pixels across" in note for note in notes) == (width < 100)


def test_with_no_picture_pieces_are_plain_and_a_hundred_pixels(tmp_path):
    jigsaw.make(grid="3x2", seed=1, sprites=tmp_path)
    assert alpha_sum(tmp_path).shape == (200, 300)
    assert np.abs(alpha_sum(tmp_path) - 255).max() <= 2
    pixels = read_sprites(tmp_path)[1][0][1]
    assert len(np.unique(pixels[pixels[..., 3] == 255], axis=0)) == 1


def test_bleed_hides_the_table_under_ordinary_blending(any_puzzle, tmp_path):
    def blended(folder, **options):
        any_puzzle.write(sprites=folder, **options)
        sheet = Image.new("RGBA", any_puzzle.picture.size)
        for piece, pixels in read_sprites(folder)[1]:
            sheet.alpha_composite(Image.fromarray(pixels), (piece["x"], piece["y"]))
        return np.asarray(sheet)

    plain, bled = blended(tmp_path / "plain"), blended(tmp_path / "bled", sprite_bleed=1)
    board = alpha_sum(tmp_path / "plain") >= 253
    assert (plain[board][:, 3].min() < 200) == (len(any_puzzle) > 1)
    assert bled[board][:, 3].min() >= 254
    assert np.array_equal(bled[board][:, :3], np.asarray(any_puzzle.picture)[board])


@pytest.mark.parametrize("width", [1, 4])
def test_a_bevel_lights_the_top_left_and_leaves_alpha_and_the_middle(tmp_path, width):
    puzzle = jigsaw.make(Image.new("RGB", (120, 120), (100, 100, 100)), grid="2x2", seed=1)
    puzzle.write(sprites=tmp_path / "flat")
    puzzle.write(sprites=tmp_path / "shaded", sprite_bevel=width)
    flat, shaded = ([pixels for _, pixels in read_sprites(tmp_path / name)[1]] for name in ("flat", "shaded"))
    assert all(np.array_equal(a[..., 3], b[..., 3]) for a, b in zip(flat, shaded, strict=True))
    first, last, depth = shaded[0][..., 0], shaded[3][..., 0], width // 4
    assert min(first[depth, 20], first[20, depth]) > 110
    assert max(last[-1 - depth, -20], last[-20, -1 - depth]) < 90
    assert first[20, 20] == 100


def test_a_lost_piece_is_the_same_sprite(ribbon, tmp_path):
    ribbon.write(sprites=tmp_path / "all")
    ribbon.write(sprites=tmp_path / "one", pieces=["3,2"])
    whole, sprites = read_sprites(tmp_path / "all")
    assert read_sprites(tmp_path / "one")[0] == whole | {"pieces": [sprites[17][0]]}
    assert contents(tmp_path / "one")["piece_3_2.png"] == contents(tmp_path / "all")["piece_3_2.png"]


def test_a_lost_piece_goes_back_into_its_folder(ribbon, tmp_path):
    ribbon.write(sprites=tmp_path)
    before = contents(tmp_path)
    (tmp_path / "piece_3_2.png").unlink()
    ribbon.write(sprites=tmp_path, pieces=["3,2"])
    assert contents(tmp_path) == before


def test_a_smaller_puzzle_removes_the_old_sprites_and_nothing_else(ribbon, tmp_path):
    folder = tmp_path / "sprites"
    ribbon.write(sprites=folder)
    mine = [folder / "notes.png", folder / "piece_99.png", tmp_path / "piece_1.png"]
    for path in mine:
        path.write_text("mine")
    manifest = json.loads((folder / "pieces.json").read_text())
    manifest["pieces"] += [{"file": "notes.png"}, {"file": "../piece_1.png"}, {"file": []}, 7]
    (folder / "pieces.json").write_text(json.dumps(manifest))
    jigsaw.make(grid="2x1", seed=1, sprites=folder)
    assert set(contents(folder)) == {"pieces.json", "piece_0_0.png", "piece_1_0.png", "notes.png", "piece_99.png"}
    assert all(path.read_text() == "mine" for path in mine)


@pytest.mark.parametrize("text", [b"", b"[1]", b'{"pieces": 3}', b"\xff\xfe{"])
def test_a_file_that_is_no_manifest_is_not_replaced(tmp_path, text):
    (tmp_path / "pieces.json").write_bytes(text)
    with pytest.raises(jigsaw.JigsawError, match=r"would replace .*pieces\.json"):
        jigsaw.make(grid="2x1", seed=1, sprites=tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [text]


def test_a_failed_run_leaves_the_folder_as_it_was(ribbon, tmp_path):
    ribbon.write(sprites=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(jigsaw.JigsawError, match="does not fit"):
        jigsaw.make(grid="2x1", seed=1, sprites=tmp_path, atlas=tmp_path / "atlas.json", atlas_page=64)
    assert contents(tmp_path) == before


def test_the_bytes_do_not_depend_on_the_cores(tmp_path):
    puzzle = jigsaw.make(ramps(240, 200), grid="12x10", seed=1)
    for jobs in (1, 3):
        puzzle.write(sprites=tmp_path / str(jobs), jobs=jobs, sprite_width=300, sprite_bevel=2, sprite_bleed=1)
    assert contents(tmp_path / "1") == contents(tmp_path / "3")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sprite_width": 8}, r"only 1\.\d pixels across: .* --sprite-width 1\d\d or more"),
        ({"sprite_width": 60_000}, r"over 300 megapixels: use --sprite-width 19\d\d\d or less"),
        ({"sprite_bleed": -1}, "--sprite-bleed: -1 is out of range"),
        ({"sprites": 5}, "5 is not a path"),
    ],
)
def test_refusals_name_what_works(ribbon, tmp_path, options, message):
    with pytest.raises(jigsaw.JigsawError, match=message):
        ribbon.write(**{"sprites": tmp_path / "out"} | options)
    assert not list(tmp_path.iterdir())
