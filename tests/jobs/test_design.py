"""A puzzle stays what was asked for through saving, editing, exporting and Python."""

import io
import json
import random
from pathlib import Path

import judges
import numpy as np
import pytest
import shapely
from PIL import Image

import edgecheck
import jigsaw
import jigsaw.cli

EXAMPLES = Path(__file__).parents[2] / "examples"
PHOTO = np.random.default_rng(0).integers(0, 256, (90, 120, 3), dtype=np.uint8)
SPADE = "M0 0C20 0 48-6 41 10C38 16 30 18 50 32C70 18 62 16 59 10C52-6 80 0 100 0"
KEPT, AVOIDED = shapely.Point(50, 50).buffer(15), shapely.Point(150, 40).buffer(15)
WORDS = "Anna & Tom@100,135,7"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        jigsaw.cli.main([str(argument) for argument in arguments])
    return stopped.value.code or 0


def as_flags(options):
    for name, value in options.items():
        for each in value if isinstance(value, list) else [value]:
            yield from [f"--{name.replace('_', '-')}", *([] if each is True else [each])]


def layer(svg, name):
    """The strokes of one layer of an SVG's bytes."""
    _, found, rest = svg.partition(f'id="{name}"'.encode())
    group = b"<svg><g " + rest.partition(b"</g>")[0] + b"</g></svg>" if found else b"<svg/>"
    return shapely.MultiLineString(judges.svg_strokes(io.BytesIO(group)))


def coincide(one, other, within):
    """Whether their Hausdorff distance is within this. Shapely's own compares each point with every segment."""
    shapely.prepare([one, other])
    return not (one.is_empty or other.is_empty) and all(
        shapely.dwithin(lines, shapely.points(shapely.get_coordinates(near)), within).all()
        for lines, near in ((one, other), (other, one))
    )


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def some_recipe(luck):
    recipe = {"pieces": 54, "size": "200x150", "seed": luck.randrange(1000), "keep": "50,50,30", "avoid": "150,40,30"}
    recipe |= {"cut": luck.choice(["ribbon", "hex", "random"]), "inscribe": WORDS, "whimsy": "fish@125,85,36"}
    choices = {"style": SPADE, "mirror": True, "numbers": True, "engrave": True, "tray": True, "thickness": 4}
    choices |= {"preset": "laser", "layout": "exploded", "stroke_color": "red", "compact": True, "bevel": 0.2}
    return recipe | {name: value for name, value in choices.items() if luck.random() < 0.5}


def some_change(luck, made):
    pieces = [piece for piece in made.pieces if piece.role == "ordinary"]
    piece = luck.choice([each for each in pieces if each.center[1] > 115] if luck.random() < 0.5 else pieces)
    joint, whimsy = f"{piece.id}:{luck.choice(piece.neighbors)}", made.report.whimsies[0]["piece"]
    changes = [f"{name} {joint}" for name in ("flip", "redraw", "merge")]
    return luck.choice([*changes, f"split {piece.id}", "whimsy bird", f"move {whimsy}@{luck.randint(90, 160)},90"])


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in (1, 2))])
def test_all_that_was_asked_for_holds_after_each_edit(seed):
    luck = random.Random(seed)
    made = jigsaw.make(PHOTO, **some_recipe(luck))
    options, done = json.loads(made.to_bytes("json"))["options"], 0
    plain = {"mirror": False, "layout": "assembled", "tray": False, "engrave": False}
    strip = shapely.box(70, 130, 130, 140)
    words = layer(made.to_bytes("svg", **plain), "engraving") & strip
    while done < 4:
        change = some_change(luck, made)
        try:
            edited = jigsaw.edit(made, change)
        except jigsaw.JigsawError:
            continue
        saved, done = edited.to_bytes("json"), done + 1
        assert jigsaw.edit(jigsaw.load(made.to_bytes("json")), change).to_bytes("json") == saved
        made, loaded = edited, jigsaw.load(saved)
        assert loaded.to_bytes("json") == saved and loaded.to_bytes("svg") == made.to_bytes("svg")
        assert {name for name, value in json.loads(saved)["options"].items() if options[name] != value} <= {"whimsy"}
        assert made.report.sound and made.report.whimsies[0]["name"] == "fish"
        assert sum(piece.polygon.intersects(KEPT) for piece in made.pieces) == 1
        assert not any(piece.polygon.intersects(AVOIDED) for piece in made.pieces if piece.role == "whimsy")
        assert coincide(words, layer(made.to_bytes("svg", **plain), "engraving") & strip, within=0.15)
        for piece, lines in made.puzzle.engraving.items():
            assert made.pieces[piece].polygon.buffer(0.15).covers(shapely.multipoints(lines.cubics[:, 0]))


@pytest.mark.long
@pytest.mark.parametrize(
    "options",
    [
        {"mirror": True, "tray": True, "numbers": True, "inscribe": "Jo@40,30,8", "relief": 1, "relief_step": 3},
        {"layout": "sheets", "sheet": "70x70", "grow": 0.08, "part_size": 4, "sprite_bleed": 2, "ids": True},
        {"preset": ["kids", "game"], "scatter": True, "colors": 3, "style": SPADE, "print": "print.pdf"},
    ],
    ids=["mirror", "sheets", "kids"],
)
def test_the_command_python_and_export_write_the_same_bytes(options, monkeypatch):
    Image.fromarray(PHOTO[:6, :8]).resize((240, 180)).save("photo.jpg")
    formats = ["svg", "dxf", "pdf", "png", "glb", "obj", "stl", "3mf", "html", "json"]
    outputs = [word for suffix in formats for word in ("-o", f"puzzle.{suffix}")] + ["--sprites", "sprites"]
    recipe = {"grid": "3x2", "size": "84x60", "seed": 3} | options
    for folder in ("first", "python", "later"):
        Path(folder).mkdir()
    monkeypatch.chdir("first")
    assert run("make", "../photo.jpg", *as_flags(recipe), *outputs) == 0
    Path("print.pdf").unlink(missing_ok=True)
    monkeypatch.chdir("../later")
    assert run("export", "../first/puzzle.json", *outputs) == 0
    monkeypatch.chdir("../python")
    in_memory = jigsaw.make("../photo.jpg", **recipe).to_files(*formats, "sprites")
    first = contents("../first")
    for files in (contents("../later"), in_memory):
        assert files.keys() == first.keys()
        assert [name for name in first if files[name] != first[name]] == []


def test_an_option_overrules_what_is_remembered_and_other_formats_say_nothing_of_it():
    plain = jigsaw.make(grid="4x3", seed=1).to_bytes("svg")
    jigsaw.make(grid="4x3", seed=1, mirror=True, tray=True, sheet="60x60", outputs="a.json")
    assert run("export", "a.json", "--no-mirror", "--no-tray", "--sheet", "none", "-o", "a.svg") == 0
    assert Path("a.svg").read_bytes() == plain
    assert jigsaw.load("a.json").write("a.glb", "a.png").notes == ()


def test_a_lost_piece_is_grown_as_the_others_were():
    made = jigsaw.make(grid="4x3", seed=1, grow=0.08, sheet="70x70", tray=True, outputs="a.json")
    lost = shapely.Polygon(layer(jigsaw.load("a.json").to_bytes("svg", pieces=[5]), "border").geoms[0])
    assert lost.area == pytest.approx(made.pieces[5].polygon.buffer(0.08).area, rel=0.002)


def test_a_puzzle_for_children_warns_whenever_it_is_written():
    jigsaw.make(grid="2x2", preset="kids", cell=25, seed=1, outputs="a.json")
    assert "choking hazard" in jigsaw.load("a.json").write("a.stl").notes[-1]


@pytest.mark.parametrize(
    ("change", "words"), [("whimsy cat@50,50,30", "--keep"), ("whimsy cat@150,40,30", "--avoid"), ("split", "--keep")]
)
def test_an_edit_that_is_aimed_at_a_zone_is_refused_with_the_reason(change, words):
    made = jigsaw.make(pieces=54, size="200x150", seed=1, keep="50,50,30", avoid="150,40,30")
    holder = next(piece.id for piece in made.pieces if piece.polygon.contains(KEPT))
    with pytest.raises(jigsaw.JigsawError, match=f"zone of {words}"):
        jigsaw.edit(jigsaw.load(made.to_bytes("json")), f"split {holder}" if change == "split" else change)


def test_words_are_added_changed_and_taken_away():
    jigsaw.make(grid="6x4", seed=1, inscribe="Ana@60,20,8", outputs="a.json")
    assert run("edit", "a.json", "--inscribe", "2=3@60,60", "--reword", "Ana=Anna", "-o", "b.json") == 0
    expected = jigsaw.make(grid="6x4", seed=1, inscribe=["Anna@60,20,8", "2=3@60,60"])
    assert jigsaw.load("b.json").to_bytes("svg") == expected.to_bytes("svg")
    assert [each["text"] for each in jigsaw.edit("b.json", "reword 2=3=5").report.inscriptions] == ["Anna", "5"]
    erased = jigsaw.edit("b.json", "erase 2", "erase Anna")
    assert erased.to_bytes("svg") == jigsaw.make(grid="6x4", seed=1).to_bytes("svg")
    with pytest.raises(jigsaw.JigsawError, match=r'choose from 1 \("Anna"\)'):
        jigsaw.edit("b.json", "erase Tom")


def test_words_on_a_whimsy_go_where_it_goes():
    made = jigsaw.make(pieces=70, size="200x150", whimsy="heart@60,60,50", inscribe="Jo@60,56,8", seed=1)
    heart = made.report.whimsies[0]["piece"]
    moved = jigsaw.edit(made, f"move {heart}@130,90")
    before, after = (layer(each.to_bytes("svg"), "engraving") for each in (made, moved))
    assert coincide(shapely.affinity.translate(before, 70, 30), after, within=0.01)
    assert list(moved.puzzle.engraving) == [heart]


def test_mirrored_words_read_rightly_and_no_number_lies_on_them():
    made = jigsaw.make(grid="8x4", seed=1, inscribe="Rafael & Jo@60,30,9", numbers=True)
    front, back = (made.to_bytes("svg", mirror=mirror) for mirror in (False, True))
    in_its_place = shapely.affinity.translate(layer(front, "engraving"), 160 - 2 * 60)
    assert coincide(in_its_place, layer(back, "engraving"), within=0.15)
    assert all(layer(svg, "numbers").distance(layer(svg, "engraving")) > 0.25 for svg in (front, back))


def test_pieces_are_found_by_id_and_by_cell_after_a_merge():
    made = jigsaw.load(jigsaw.edit(jigsaw.make(PHOTO, grid="4x3", seed=1), "merge 0:1").to_bytes("json"))
    assert all(piece.id in made.pieces[other].neighbors for piece in made.pieces for other in piece.neighbors)
    assert (made.pieces[2, 1].id, made.pieces[6].cell, made.pieces[1, 0].id, made.pieces[-1].id) == (6, (2, 1), 0, 11)
    assert made.pieces[6].center == pytest.approx((50, 30), abs=3)
    assert (
        made.pieces[6].image.tobytes()
        == Image.open(io.BytesIO(made.to_files("sprites")["sprites/piece_6.png"])).tobytes()
    )
    with pytest.raises(IndexError, match="no piece 1"):
        made.pieces[1]


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(2, 6))])
def test_pieces_name_their_polygons_and_the_rim_stays_as_drawn(seed):
    board = shapely.box(10, 20, 210, 170)
    seeds = shapely.multipoints(np.random.default_rng(seed).random((30, 2)) * [200, 150] + [10, 20])
    cells = shapely.intersection(shapely.get_parts(shapely.voronoi_polygons(seeds, extend_to=board)), board)
    made = jigsaw.load(jigsaw.make(cut=list(cells), seed=1).to_bytes("json"))
    rim = shapely.union_all(made.to_shapely()).boundary
    assert coincide(rim, shapely.box(0, 0, 200, 150).boundary, within=0.1)
    at_corners = shapely.intersects(shapely.multipoints([(1, 1), (199, 1), (199, 149), (1, 149)]), made.to_shapely())
    assert made.report.corner == at_corners.sum()
    for piece in made.pieces:
        overlaps = shapely.area(shapely.intersection(cells, shapely.affinity.translate(piece.polygon, 10, 20)))
        assert piece.source == overlaps.argmax()


@pytest.mark.long
def test_a_puzzle_in_the_shape_of_its_picture_is_cut_again_in_that_shape():
    made = jigsaw.make(EXAMPLES / "squirrel.png", outline="picture", pieces=20, cell=30, seed=1, outputs="a.json")
    again = jigsaw.make("a.json", seed=2)
    assert again.to_bytes("svg") != made.to_bytes("svg") == jigsaw.make("a.json").to_bytes("svg")
    assert again.picture.tobytes() == made.picture.tobytes()
    assert coincide(*(shapely.union_all(each.to_shapely()).boundary for each in (made, again)), within=0.1)


@pytest.mark.long
def test_a_saved_puzzle_holds_its_artwork_and_no_path(tmp_path):
    folder = tmp_path / "private"
    folder.mkdir()
    (folder / "blob.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0H40V20L20 30 0 20Z"/></svg>')
    (folder / "tab.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg"><path stroke="red" d="{SPADE}"/></svg>')
    mask = np.zeros((90, 120), dtype=bool)
    mask[20:36, 20:36] = True
    files = {"whimsy": f"{folder}/blob.svg@110,80,36", "style": folder / "tab.svg", "min_wall": 1}
    made = jigsaw.make(PHOTO, pieces=48, size="160x120", seed=1, keep=mask, outputs="a.json", **files)
    for path in folder.iterdir():
        path.unlink()
    assert b"private" not in Path("a.json").read_bytes()
    assert jigsaw.make("a.json").to_bytes("svg") == made.to_bytes("svg")
    assert sum(piece.polygon.intersects(shapely.box(28, 28, 47, 47)) for piece in made.pieces) == 1
    last = made.pieces[-1]
    assert set(jigsaw.edit("a.json", redraw=(last.id, last.neighbors[0])).puzzle.styles) == {"plain", "open", "tab"}


def test_a_saved_puzzle_cannot_have_a_file_opened():
    saved = json.loads(jigsaw.make(grid="2x2").to_bytes("json"))
    saved["design"]["options"]["outline"] = "/etc/shape.svg"
    with pytest.raises(jigsaw.JigsawError, match="damaged: its outline names a file"):
        jigsaw.load(json.dumps(saved).encode())


@pytest.mark.long
def test_with_no_preset_a_cut_is_sound_for_the_usual_kerf_and_gap():
    jigsaw.make(pieces=500, size="A4 landscape", seed=1, fits="varied", outputs="a.svg")
    assert judges.weak(judges.svg_regions("a.svg"), 0.99 * (1.09 + 0.2)).tolist() == []
    small = jigsaw.make(grid="4x3", cell=5, seed=1, outputs="a.stl")
    assert small.report.gap_mm == 0.3 and not any("fuse" in note for note in small.report.notes)
    assert small.to_bytes("svg") == jigsaw.make(grid="4x3", cell=5, seed=1, outputs="a.glb").to_bytes("svg")


@pytest.mark.long
@pytest.mark.parametrize("output", ["a.svg", "a.stl"])
def test_tiny_pieces_go_to_a_screen_and_are_refused_for_a_machine_with_what_works(output):
    recipe = {"grid": "4x3", "cell": 2, "seed": 1}
    for write, options in (
        (jigsaw.make, recipe | {"outputs": output}),
        (jigsaw.make(**recipe, outputs="a.glb").write, {}),
    ):
        with pytest.raises(jigsaw.JigsawError) as refused:
            write(*([] if options else [output]), **options)
        assert not Path(output).exists()
        write(*([] if options else [output]), **options | refused.value.advice[0].options)
        Path(output).unlink()


def test_advice_is_data_that_works(capsys):
    recipe = {"grid": "4x3", "neck": 0.05, "seed": 1}
    with pytest.raises(jigsaw.JigsawError) as refused:
        jigsaw.make(**recipe)
    assert refused.value.advice and all(jigsaw.make(**recipe | each.options) for each in refused.value.advice)
    assert run("make", *as_flags(recipe), "--json") == 2
    assert json.loads(capsys.readouterr().out)["advice"] == [each.to_dict() for each in refused.value.advice]


def test_edits_of_puzzles_that_the_first_release_saved_follow_their_zones_and_words(outside_files):
    stored = outside_files / "stored"
    face = shapely.Point(80, 60).buffer(20)
    edited = jigsaw.edit(stored / "keep-zone.json", "whimsy cat@,,22")
    assert sum(piece.polygon.intersects(face) for piece in edited.pieces) == 1
    words = layer(jigsaw.load(stored / "inscribed.json").to_bytes("svg"), "engraving")
    edited = jigsaw.edit(stored / "inscribed.json", "merge 19:20", "flip 27:28")
    assert coincide(words, layer(edited.to_bytes("svg"), "engraving"), within=0.15)
    assert jigsaw.load(stored / "kids.json").design.is_for_children
    for path in stored.iterdir():
        again = json.loads(jigsaw.load(path).to_bytes("json"))
        assert again["cuts"] == json.loads(path.read_bytes())["cuts"] and edgecheck.check_layout(again).ok


def test_words_with_no_place_keep_off_a_kept_zone():
    options = {"pieces": 54, "size": "200x150", "seed": 1, "keep": "50,50,44"}
    for made in (jigsaw.make(**options, inscribe="Jo"), jigsaw.edit(jigsaw.make(**options), "inscribe Jo")):
        assert layer(made.to_bytes("svg"), "engraving").distance(shapely.Point(50, 50)) > 22


def test_longer_words_stay_on_the_piece_of_those_that_they_replace():
    made = jigsaw.make(pieces=70, size="200x150", whimsy="heart@100,70,60", inscribe="Jo\nAl", seed=1)
    reworded = jigsaw.edit(made, r"reword Jo\nAl=Joanna & Alfred")
    heart = made.pieces[made.report.whimsies[0]["piece"]]
    assert heart.polygon.contains(layer(reworded.to_bytes("svg"), "engraving"))


@pytest.mark.long
@pytest.mark.parametrize(("anew", "scale"), [({"size": "300x225"}, 1.5), ({"size": "160x120"}, 0.8)])
def test_figures_words_and_zones_stay_on_their_part_of_the_picture_at_another_size(anew, scale):
    made = jigsaw.make(PHOTO, pieces=54, size="200x150", seed=1, keep="50,50,30", whimsy="fish@125,85,36",
                       inscribe=WORDS, outputs="a.json")  # fmt: skip
    again = jigsaw.make("a.json", **anew)

    def parts(each):
        return each.pieces[each.report.whimsies[0]["piece"]].polygon, layer(each.to_bytes("svg"), "engraving")

    for old, new in zip(parts(made), parts(again), strict=True):
        assert (
            shapely.affinity.scale(old, scale, scale, origin=(0, 0)).envelope.centroid.distance(new.envelope.centroid)
            < 2
        )
        assert new.envelope.length == pytest.approx(scale * old.envelope.length, rel=0.1)
    assert shapely.contains(again.to_shapely(), shapely.affinity.scale(KEPT, scale, scale, origin=(0, 0))).any()


@pytest.mark.long
def test_a_name_board_grows_for_a_longer_name():
    short = jigsaw.make(pieces=1, whimsy="letters:Jo", seed=1, outputs="a.json")
    longer = jigsaw.make("a.json", whimsy="letters:Josephine")
    assert longer.puzzle.size == jigsaw.make(pieces=1, whimsy="letters:Josephine", seed=1).puzzle.size
    assert longer.puzzle.size[0] > 2 * short.puzzle.size[0]


def test_sprites_show_an_inscription_and_a_glb_says_that_it_does_not(capsys):
    plain, worded = (jigsaw.make(grid="3x2", cell=40, seed=1, **more) for more in ({}, {"inscribe": "Jo@20,20,8"}))
    darker = [np.sum(np.array(a.image) > np.array(b.image)) for a, b in zip(plain.pieces, worded.pieces, strict=True)]
    is_crossed = shapely.intersects(worded.to_shapely(), layer(worded.to_bytes("svg"), "engraving"))
    assert darker[0] > 300 and np.array_equal(np.greater(darker, 0), is_crossed)
    worded.write("a.json")
    assert run("export", "a.json", "-o", "a.glb") == 0
    assert "leave out inscriptions" in "".join(capsys.readouterr())
