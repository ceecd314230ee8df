"""Seeded recipes over every feature, each held to the whole promise.

Run it with START STOP [STEP] for a line of JSON about each.
"""

import json
import random
import re
import shlex
import sys
import tempfile
import time
import traceback
from dataclasses import asdict, dataclass
from pathlib import Path

import judges
import numpy as np
import shapely

import jigsaw
from jigsaw.cut.joints.styles import STYLES
from jigsaw.cut.tilings import TILINGS
from jigsaw.figures.load import OUTLINES, WHIMSIES

EXAMPLES = Path(__file__).parent.parent / "examples"
NAMES = ["Bella", "James", "Mia", "Oliver", "Zoe", "Noah", "Ava", "Leo"]
LAYOUTS = [{"tray": True}, {"layout": "exploded", "tray": True}, {"layout": "sheets", "sheet": "1500x1500"}]
COMPARED = ("pieces", "crossings", "needles", "weak_pieces", "unheld_pieces", "runts", "sound")


def one_piece_board(luck):
    """A name board, or a plain one with voids, small ones among them."""
    options = {"pieces": 1, "size": "260x120", "min_wall": 2}
    if luck.random() < 0.7:
        options["whimsy"] = f"letters:{luck.choice(NAMES)}"
    if "whimsy" not in options or luck.random() < 0.5:
        options["void"] = ["circle@16,16,16", "hexagon@242,104,20"][: luck.randint(1, 2)]
    return options


def recipe(number):
    """An ordinary request: default or laser walls, and pieces of 20 mm or more."""
    luck = random.Random(number)
    if number % 25 == 24:
        return {"seed": number, "cut": "ribbon", **one_piece_board(luck)}
    options = {
        "seed": number,
        "cut": luck.choice([*TILINGS, "ribbon", "random"]),
        "cell": luck.choice([20, 22, 25, 32]),
    }
    options["pieces"] = luck.choice([12, 20, 30, 48, 48, 70, 100, 150] if number % 20 else [300])
    if luck.random() < 0.6:
        options["preset"] = "laser"
    if luck.random() < 0.5 and options["cut"] != "grown":
        options["style"] = luck.choice(list(STYLES))
    if luck.random() < 0.3:
        options["outline"] = luck.choice([*OUTLINES, *OUTLINES, "cat", "star", "fish"])
    if luck.random() < 0.4 and options["pieces"] >= 30:
        options["whimsy"] = luck.sample(WHIMSIES, luck.randint(1, options["pieces"] // 25))
    if luck.random() < 0.25 and options["pieces"] >= 70 and "outline" not in options:
        options["whimsy"] = [f"text:{luck.choice(NAMES)}", *options.get("whimsy", [])[:2]]
    if luck.random() < 0.08 and options["pieces"] >= 48:
        options["void"] = luck.choice(["star", "heart", "circle"])
    trick = luck.random()
    if trick < 0.15:
        options |= {"picture": str(EXAMPLES / luck.choice(["harbor.jpg", "barn.png"])), "color_line": True}
    elif trick < 0.21 and options["pieces"] >= 48:
        options["decoys"] = luck.randint(1, 5)
    elif trick < 0.27 and options["pieces"] >= 48 and "whimsy" not in options:
        options["assemblies"] = luck.choice([1, 2, 4])
    craft = luck.random() if options["pieces"] >= 48 and not {"whimsy", "void", "assemblies"} & options.keys() else 1
    if craft < 0.12:
        options["whimsies"] = options["pieces"] // luck.choice([4, 5, 6])
    elif craft < 0.24 and options["pieces"] >= 70:
        options["whimsy"] = f"{luck.choice(WHIMSIES)}@,,,,{luck.randint(2, 3)}"
    elif craft < 0.34 and "outline" not in options:
        options["keep"] = f"{3 * options['cell']},{2.5 * options['cell']},{luck.choice([1, 2]) * options['cell']}"
    return options


@dataclass
class Outcome:
    number: int
    seconds: float
    refusal: str | None
    fits: str
    cut: str


def advice(refusal):
    """The first change that a refusal names, as options."""
    words = shlex.split(re.search(r"(?:use|that works is) ((?:--[\w-]+ [^\s]+?(?: |$|(?=, or)))+)", refusal)[1])
    change = {}
    for flag, value in zip(words[::2], words[1::2], strict=True):
        name = flag[2:].replace("-", "_")
        change[name] = [*change.get(name, []), value] if name in ("whimsy", "void", "keep") else value
    return change | ({"grid": None} if "pieces" in change else {})


def try_recipe(number, folder):
    """Make the recipe, or else what its refusal advises, and assert every promise."""
    options, refusal, started = recipe(number), None, time.process_time()
    try:
        made = jigsaw.make(**options)
    except jigsaw.JigsawError as error:
        refusal = str(error)
        assert error.advice, f"no way out is named: {refusal}"
        made = jigsaw.make(**(options | error.advice[0].options))
    seconds = time.process_time() - started
    assert_proven(made, folder)
    assert_reads_back(made, folder, LAYOUTS[number % len(LAYOUTS)])
    return Outcome(number, seconds, refusal, made.report.fits, options["cut"])


def assert_proven(made, folder):
    """`check` agrees from both files, `export` writes the cut again, and the judges find nothing."""
    report, svg, saved = made.report, folder / "cut.svg", folder / "puzzle.json"
    made.write(svg, saved)
    from_json = jigsaw.check(saved).report
    from_svg = jigsaw.check(svg, min_wall=report.min_wall_mm, kerf=report.kerf_mm).report
    for checked in (from_json, from_svg):
        assert {key: getattr(checked, key) for key in COMPARED} == {key: getattr(report, key) for key in COMPARED}
        assert abs(checked.thinnest_wall_mm - report.thinnest_wall_mm) < 0.06
        assert (checked.false_fits == 0) == (report.false_fits == 0)
    assert report.sound
    assert not [note for note in jigsaw.load(saved).write(folder / "again.svg").notes if "Warning" in note]
    assert (folder / "again.svg").read_bytes() == svg.read_bytes()

    regions = judges.svg_regions(svg)
    inside = shapely.get_point(shapely.maximum_inscribed_circle(made.to_shapely()), 0)
    pieces = regions[shapely.STRtree(regions).query(inside, predicate="within")[1]]
    assert np.allclose(shapely.area(pieces), shapely.area(made.to_shapely()), rtol=0.01), "cuts cross"
    assert judges.needles(pieces, report.min_wall_mm) == []
    assert judges.weak(pieces, 0.99 * (report.min_wall_mm + report.kerf_mm)).tolist() == []
    if report.false_fits == 0:
        assert judges.false_fits([line for *_, line in judges.joints(pieces)], report.fit_tolerance_mm) == set()


def assert_reads_back(made, folder, layout, suffix="svg"):
    """However the pieces are laid out, and with whatever tray, the file holds each of them and nothing else."""
    (file,) = made.write(folder / f"laid.{suffix}", **layout, **({"grow": 0} if "layout" in layout else {})).files
    areas = shapely.area(made.to_shapely())[layout.get("pieces", slice(None))]
    assert np.allclose(np.sort(shapely.area(jigsaw.load(file).to_shapely())), np.sort(areas), rtol=0.01)


if __name__ == "__main__":
    for number in range(*map(int, sys.argv[1:])):
        with tempfile.TemporaryDirectory() as name:
            try:
                print(json.dumps(asdict(try_recipe(number, Path(name)))), flush=True)
            except Exception:
                print(json.dumps({"number": number, "failure": traceback.format_exc(-1)}), flush=True)
