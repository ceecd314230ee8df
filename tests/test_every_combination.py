"""Every pair of tiling, style, outline, shape of board and format gives a sound file, or advice that does."""

import base64
import io
import itertools
import json
import re
import subprocess
import zlib

import ezdxf
import judges
import numpy as np
import pytest
import shapely
from PIL import Image
from scipy import ndimage
from sweep import advice

import jigsaw
from jigsaw.cut.joints.styles import STYLES
from jigsaw.cut.tilings import TILINGS
from jigsaw.figures.load import OUTLINES
from jigsaw.formats import FORMATS

FACTORS = {
    "style": list(STYLES),
    "format": [*(suffix for suffix in FORMATS if suffix not in (".jpg", ".jpeg")), "sprites", "atlas"],
    "cut": list(TILINGS),
    "outline": [None, *OUTLINES],
    "grid": ["1x1", "1x5", "5x1", "5x4"],
}


def pairwise_cases():
    """Each style with each format; the other factors go to whichever values cover the most new pairs."""
    covered, cases = set(), []
    values = list(FACTORS.values())
    for fixed in itertools.product(*values[:2]):
        candidates = [(*fixed, *rest) for rest in itertools.product(*values[2:])]
        candidates = candidates[7 * len(cases) % len(candidates) :] + candidates
        cases.append(max(candidates, key=lambda case: len(pairs_of(case) - covered)))
        covered |= pairs_of(cases[-1])
    return cases


def pairs_of(case):
    return set(itertools.combinations(enumerate(case), 2))


CASES = pairwise_cases()


def large_areas(mask, outside=False):
    """The connected areas that are no specks, without the one at the corner if that is `outside`."""
    labels, _ = ndimage.label(mask)
    sizes = np.bincount(labels[labels != labels[0, 0] * outside])[1:]
    return int((sizes > sizes.max() / 30).sum())


def count_in(path, made):
    """The sound pieces that a reader finds in the file."""
    if path.suffix == ".svg":
        regions = judges.svg_regions(path)
        return len(regions) - len(judges.weak(regions, made.report.min_wall_mm))
    if path.suffix == ".pdf":
        subprocess.run([judges.program("qpdf"), "--check", path], check=True, capture_output=True)
        page = subprocess.run([judges.program("pdftoppm"), "-r", "250", path], check=True, capture_output=True).stdout
        white = np.asarray(Image.open(io.BytesIO(page))).min(axis=2) > 240
        return large_areas(np.pad(white, 1, constant_values=True), outside=True)
    if path.suffix == ".png":
        covered = np.asarray(Image.open(path))[..., 3].mean() / 255
        area = shapely.union_all(made.to_shapely())
        assert covered == pytest.approx(area.area / area.envelope.area, abs=0.02)
        pixels = np.asarray(Image.open(path))
        gray = pixels[..., :3].mean(axis=2)
        return large_areas(
            (pixels[..., 3] > 250) & (ndimage.maximum_filter(gray, 3) - ndimage.minimum_filter(gray, 3) < 4)
        )
    if path.suffix == ".html":
        packed = re.search(r'id="board"[^>]*>([^<]+)', path.read_text(encoding="utf-8"))[1]
        return len(json.loads(zlib.decompress(base64.b64decode(packed)))["pieces"])
    if path.name == "atlas.json":
        return len(json.loads(path.read_text())["frames"])
    if path.is_dir():
        return len(list(path.glob("*.png")))
    if path.suffix == ".dxf":
        assert not ezdxf.readfile(path).audit().has_errors
    verdict = jigsaw.check(path, **({"min_wall": made.report.min_wall_mm} if path.suffix == ".dxf" else {}))
    assert verdict.sound
    return verdict.report.pieces


@pytest.mark.parametrize(("style", "kind", "cut", "outline", "grid"), CASES)
def test_a_sound_file_or_advice_that_gives_one(style, kind, cut, outline, grid, tmp_path):
    name, path = {"sprites": ("sprites", "sprites"), "atlas": ("atlas", "atlas.json")}.get(
        kind, ("outputs", f"p{kind}")
    )
    options = {"style": style, "cut": cut, "outline": outline, "grid": grid, "seed": 1, "cell": 30, "min_wall": 1.5}
    try:
        made = jigsaw.make(**options, **{name: tmp_path / path})
    except jigsaw.JigsawError as refusal:
        assert outline, "a rectangle of such large pieces can always be cut"
        assert list(tmp_path.iterdir()) == []
        made = jigsaw.make(**options | advice(str(refusal)), **{name: tmp_path / path})
    assert count_in(tmp_path / path, made) == len(made)
