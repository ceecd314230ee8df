import json
import re

import numpy as np
import pytest
from formats.reading import contents, read_sprites
from PIL import Image

import jigsaw


def read_pages(path):
    first = json.loads(path.read_text())
    others = [json.loads(path.with_name(name).read_text()) for name in first["meta"].get("related_multi_packs", [])]
    return [(page, np.asarray(Image.open(path.with_name(page["meta"]["image"])))) for page in (first, *others)]


def test_frames_are_the_sprites_with_room_and_color_around_them(any_puzzle, tmp_path):
    side = 410
    any_puzzle.write(atlas=tmp_path / "atlas.json", sprites=tmp_path, atlas_page=side)
    sprites = {piece["file"]: (piece, pixels) for piece, pixels in read_sprites(tmp_path)[1]}
    picture = np.pad(any_puzzle.picture, ((2, 2), (2, 2), (0, 0)), "edge")
    for page, pixels in read_pages(tmp_path / "atlas.json"):
        assert pixels.shape == (page["meta"]["size"]["h"], page["meta"]["size"]["w"], 4)
        assert max(pixels.shape) <= side
        for name, frame in page["frames"].items():
            piece, sprite = sprites.pop(name)
            x, y, w, h = frame["frame"].values()
            assert all(frame[key] == value for key, value in piece.items() if key != "file")
            assert frame["solved"] == {"x": piece["x"] + w // 2, "y": piece["y"] + h // 2}
            assert frame["trimmed"] is False
            padded = pixels[y - 2 : y + h + 2, x - 2 : x + w + 2]
            assert np.array_equal(padded[2:-2, 2:-2], sprite)
            assert np.array_equal(padded[..., 3], np.pad(sprite[..., 3], 2))
            near = np.lib.stride_tricks.sliding_window_view(np.pad(sprite[..., 3], 4), (5, 5)).any(axis=(2, 3))
            assert np.array_equal(padded[near][:, :3], picture[piece["y"] :, piece["x"] :][: h + 4, : w + 4][near])
    assert not sprites


def test_a_page_is_mostly_full(ribbon, tmp_path):
    ribbon.write(atlas=tmp_path / "atlas.json")
    ((page, pixels),) = read_pages(tmp_path / "atlas.json")
    used = sum((frame["frame"]["w"] + 4) * (frame["frame"]["h"] + 4) for frame in page["frames"].values())
    assert used > 0.7 * pixels[..., 0].size


def test_pages_of_an_earlier_run_are_removed(ribbon, tmp_path):
    ribbon.write(atlas=tmp_path / "atlas.json", atlas_page=256)
    assert {"atlas-3.json", "atlas-3.png"} < set(contents(tmp_path))
    (tmp_path / "atlas-99.png").write_text("mine")
    ribbon.write(atlas=tmp_path / "atlas.json")
    assert set(contents(tmp_path)) == {"atlas.json", "atlas.png", "atlas-99.png"}


@pytest.mark.parametrize("bleed", [0, 5])
def test_a_piece_larger_than_a_page_is_refused_with_a_width_that_works(puzzles, tmp_path, bleed):
    options = {"atlas": tmp_path / "atlas.json", "atlas_page": 128, "sprite_bleed": bleed}
    with pytest.raises(jigsaw.JigsawError, match="does not fit an atlas page of 128") as refusal:
        puzzles("strip").write(**options)
    assert not contents(tmp_path)
    puzzles("strip").write(sprite_width=re.search(r"--sprite-width (\d+)", str(refusal.value))[1], **options)
    assert sum(len(page["frames"]) for page, _ in read_pages(tmp_path / "atlas.json")) == 5


def test_the_picture_is_not_overwritten_by_a_page_of_the_same_name(ribbon, tmp_path):
    ribbon.picture.save(tmp_path / "photo.png")
    before = contents(tmp_path)
    with pytest.raises(jigsaw.JigsawError, match="is an input"):
        jigsaw.make(tmp_path / "photo.png", grid="2x2", atlas=tmp_path / "photo.json")
    assert contents(tmp_path) == before


def test_the_atlas_must_be_json_and_not_the_sprites_manifest(ribbon, tmp_path):
    with pytest.raises(jigsaw.JigsawError, match=r"such as atlas\.json"):
        ribbon.write(atlas=tmp_path / "atlas.png")
    with pytest.raises(jigsaw.JigsawError, match="twice"):
        ribbon.write(atlas=tmp_path / "pieces.json", sprites=tmp_path)
    assert not contents(tmp_path)
