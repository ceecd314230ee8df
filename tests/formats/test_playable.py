"""A written page, opened from a file in Chromium and in Firefox, and played with real input."""

import json
from contextlib import ExitStack

import numpy as np
import pytest
import shapely
from firefox import Firefox, Tab, firefox
from formats.reading import page_board, ramps
from PIL import Image
from playing import KEPT, Table, first_release_puzzle

import jigsaw

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
NEAR = np.array([6, -4])  # pixels


@pytest.fixture(scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.long)])
def either_browser(request):
    with ExitStack() as stack:
        yield stack.enter_context(firefox()) if request.param == "firefox" else request.getfixturevalue("browser")


@pytest.fixture
def play(either_browser, tmp_path):
    """Write a puzzle and open it. Any error, dialog or request but for the page itself fails the test."""
    faults = []

    def open_page(made=None, name="gift.html", **settings):
        (made or jigsaw.make(ramps(300, 200), grid="3x2", seed=1)).write(tmp_path / name)
        address = (tmp_path / name).as_uri()
        settings = {"viewport": {"width": 800, "height": 560}, "reduced_motion": "reduce"} | settings
        if isinstance(either_browser, Firefox):
            page = Tab(either_browser, settings["viewport"])
            opened.callback(page.close)
            opened.callback(lambda: faults.extend(page.faults(address)))
        else:
            page = opened.enter_context(either_browser.new_context(offline=True, **settings)).new_page()
            page.on("pageerror", faults.append)
            page.on("dialog", faults.append)
            page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.goto(address)
        return Table(page)

    with ExitStack() as opened:
        yield open_page
    assert not faults


def joined(table):
    return int(table.text("#score").split()[0])


def test_a_page_is_played_to_the_end_with_a_reload_on_the_way(play):
    table = play()
    for piece in (0, 1):
        table.drag(piece, table.homes()[piece] + NEAR)
    table.drag(0, table.homes()[0] + 50)
    assert table.places()[:2] == pytest.approx(table.homes()[:2] + 50, abs=1), "a group moves as one"
    before = table.places()
    table.reload()
    assert joined(table) == 2 and table.places() == pytest.approx(before)
    table.drag(0, table.homes()[0] + NEAR)
    for piece in range(2, 6):
        assert table.message == ""
        table.drag(piece, table.homes()[piece] + NEAR)
    assert table.message == "Solved in 8 moves" and joined(table) == 6
    # The picture's red grows to the right and its green downward.
    shown = np.array([table.pixels()[round(y), round(x)] for x, y in table.places()])[:, :2]
    assert shown == pytest.approx(255 * np.array(table.ask("game.pieces.map((p) => p.center)")) / (60, 40), abs=6)
    table.drag(0, table.homes()[0] + 80)
    assert table.message == "Solved in 8 moves" and table.places() == pytest.approx(table.homes()), "a slip is nothing"


def test_the_pieces_of_every_group_count_as_joined(play):
    table = play(jigsaw.make(grid="4x3", seed=1))
    for piece in (0, 1, 10, 11):
        table.drag(piece, table.homes()[piece])
    assert table.text("#score") == "4 of 12 joined"


@pytest.mark.long
def test_twins_may_take_each_others_places_and_give_them_back(play):
    made = jigsaw.make(ramps(300, 240), grid="5x4", assemblies=2, seed=1)
    table = play(made)
    twins = [place for place, twin in enumerate(table.ask("game.pieces.map((piece) => piece.twin ?? null)")) if twin]
    assert len(twins) == 2 and f"{twins[0]}, {twins[1]}" in " ".join(made.report.notes)
    for piece in sorted(set(range(20)) - set(twins)):
        table.drag(piece, table.homes()[piece])

    def carry_twin(piece, place):
        """By their centroids, since a twin that lies turned has other bounds."""
        middles = np.array(table.ask("game.pieces.map((p) => p.twin?.middle ?? p.center)"))
        off_center = (middles - table.ask("game.pieces.map((p) => p.center)")) * table.ask("camera.scale")
        table.drag(piece, table.homes()[place] + off_center[place] - off_center[piece])

    first, second = twins
    carry_twin(first, second)
    assert joined(table) == 19
    table.drag(second, np.array([40.0, 100]))
    assert joined(table) == 18, "a twin in another's place comes out alone"
    table.drag(second, table.homes()[second])
    table.reload()
    table.drag(first, table.homes()[first])
    assert table.message == "Solved in 22 moves, another way"
    x, y = np.rint(table.places()[second]).astype(int)
    assert table.pixels()[y, x, :2] == pytest.approx(255 * np.divide(made.pieces[first].center, (100, 80)), abs=20)


def test_a_turned_phone_keeps_its_game_at_a_size_to_play_and_the_picture_leaves_room(play):
    table = play(jigsaw.make(ramps(300, 200), grid="12x8", seed=1), **PHONE)
    for piece in (0, 1):
        table.drag(piece, table.homes()[piece])
    upright = table.ask("camera.scale")
    table.press("Picture")
    picture, surface = table.box(".player-picture"), table.box(".player-surface")
    assert picture["width"] * picture["height"] < 0.15 * surface["width"] * surface["height"]
    table.page.set_viewport_size({"width": 700, "height": 360})
    table.next_frames()
    places = table.places()
    assert table.ask("camera.scale") > 0.8 * upright and joined(table) == 2
    assert places[:2] == pytest.approx(table.homes()[:2]) and (places > 0).all() and (places < (700, 360)).all()
    apart = np.linalg.norm(places[2:, None] - places[None, 2:], axis=2) + 1000 * np.eye(94)
    assert apart.min() > table.ask("game.board.cell") * table.ask("camera.scale"), "no piece lies on another"


def test_full_storage_gives_up_its_oldest_finished_games_first(play):
    table = play()
    fill = """() => {
        const game = (time, isSolved) => JSON.stringify({ time, isSolved, state: { moves: 9 }, id: "x".repeat(5000) });
        localStorage.clear();
        localStorage["jigsaw-play.1.unfinished"] = game(1, false);
        localStorage["jigsaw-play.1.newer"] = game(3, true);
        localStorage["jigsaw-play.1.older"] = game(2, true);
        for (let size = 2 ** 22; size >= 1; size /= 2) {
            try { localStorage[`other ${size}`] = "x".repeat(size) } catch {}
        }
    }"""
    table.page.evaluate(fill)
    for piece in (0, 1):
        table.drag(piece, table.homes()[piece])
    table.reload()
    keys = " ".join(table.page.evaluate("() => Object.keys(localStorage)"))
    assert joined(table) == 2 and [name in keys for name in ("unfinished", "newer", "older")] == [True, True, False]


def test_a_game_of_the_first_release_goes_on_in_a_page_written_again(play):
    table = play(jigsaw.load(first_release_puzzle(), name="gift.json"))
    kept = json.loads((KEPT / "1.0-page.json").read_text())["localStorage"]
    table.page.evaluate("(kept) => void Object.assign(localStorage, kept)", kept)
    table.reload()
    assert table.text("#score") == "4 of 12 joined"


def test_shuffle_and_solve_can_be_undone_even_after_a_reload(play):
    table = play()
    for piece in (0, 1):
        table.drag(piece, table.homes()[piece])
    before = table.places()
    table.press("Picture")
    assert table.box(".player-picture")["width"] > 100 and joined(table) == 2
    table.press("Shuffle")
    assert joined(table) == 0
    table.press("Solve")
    assert joined(table) == 6 and "Solved" not in table.message
    table.reload()
    table.press("Undo"), table.press("Undo")
    assert joined(table) == 2 and table.places() == pytest.approx(before)


def test_a_finger_drags_and_two_pinch_even_from_a_piece(play):
    table = play(**PHONE)
    for piece in (0, 1):
        start, away = table.grip(piece)
        table.touch([start], [table.homes()[piece] + away])
    assert joined(table) == 2
    start, _ = table.grip(0)
    state, other = table.ask("game.state()"), start + np.array([40, 0])
    table.touch([start], [start + 20], [start + 20, other + 20], [np.add(start, (-20, 20)), np.add(other, (60, 20))])
    assert table.ask("camera.zoom") == pytest.approx(3, rel=0.05)
    assert table.ask("game.state()") == state, "the piece under the first finger went back"


def test_turned_pieces_are_solved_by_keyboard_alone(play):
    table = play(jigsaw.make(grid="2x1", seed=1))
    table.press("Turn pieces")
    table.focus()
    keys, stride = table.page.keyboard, table.ask("game.board.cell") * table.ask("camera.scale") / 5
    for piece in (0, 1):
        while table.ask("held?.piece") != piece:
            keys.press("n")
        keys.press("r")
        assert table.ask("held.group.turn") == (table.ask("held.from.turn") + 1) % 4
        while table.ask("held.group.turn"):
            keys.press("r")
        steps = np.rint((table.homes() - table.places())[piece] / stride).astype(int).tolist()
        for count, arrows in zip(steps, (("Left", "Right"), ("Up", "Down")), strict=True):
            for key in ["Shift+Arrow"] * (abs(count) // 5) + ["Arrow"] * (abs(count) % 5):
                keys.press(key + arrows[count > 0])
        keys.press("Enter")
    assert table.message == "Solved in 2 moves"


def test_a_click_turns_a_piece_and_a_turned_piece_does_not_snap(play):
    table = play()
    table.drag(0, table.homes()[0])
    table.press("Turn pieces")
    while table.ask("game.groupOf[1].turn") != 2:
        table.page.mouse.click(*table.grip(1)[0])
    table.drag(1, table.homes()[1])
    assert joined(table) == 0
    for _ in range(2):
        table.page.mouse.click(*table.grip(1)[0])
    assert joined(table) == 2


def test_black_pieces_show_stay_on_the_table_and_can_be_sorted_for_the_border(play):
    table = play(jigsaw.make(Image.new("RGB", (90, 90)), grid="3x3", seed=1))

    def around(piece):
        x, y = np.rint(table.places()[piece]).astype(int)
        return table.pixels()[y - 8 : y + 8, x - 8 : x + 8]

    assert around(4).max() == 0 and table.pixels()[280, 3].min() > 60, "black, on a table that is not"
    table.drag(0, np.array([-300.0, 2000]))
    box = table.box(".player-surface")
    assert (table.places()[0] > 0).all() and table.places()[0, 1] < box["y"] + box["height"]
    table.drag(4, table.homes()[4])
    table.press("Border only")
    assert around(4).min() > 40 and around(1).max() == 0


def test_a_title_and_a_label_stay_text_and_damaged_progress_starts_over(play):
    title = "<img src=x onerror=alert(1)> $script &amp;"
    made = jigsaw.make(grid="2x1", seed=1)
    made.puzzle.labels.update(dict.fromkeys((0, 1), "</script><img src=x onerror=alert(1)>"))
    table = play(made, f"{title}.html")
    assert table.text("title") == table.text("h1") == title
    table.focus()
    table.page.keyboard.press("n")
    assert table.text(".player-spoken") == f"Holding {made.puzzle.labels[0]}"
    table.page.evaluate(
        "() => { for (const key in {...localStorage}) localStorage[key] = localStorage[key].replace('[1]', '[7]') }"
    )
    table.reload()
    assert sorted(table.ask("game.groups.flatMap((group) => group.members)")) == [0, 1]


def test_a_page_holds_the_true_shape_of_every_piece(any_puzzle, tmp_path):
    any_puzzle.write(tmp_path / "p.html")
    board, t = page_board(tmp_path / "p.html"), np.linspace(0, 1, 12)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    controls = [np.reshape(cut, (-1, 2)).cumsum(axis=0) * board["unit"] for cut in board["cuts"]]
    cuts = [np.vstack([weights @ points[at : at + 4] for at in range(0, len(points) - 1, 3)]) for points in controls]
    for piece, wanted in zip(board["pieces"], any_puzzle.to_shapely(), strict=True):
        shell, *holes = (np.vstack([cuts[dart // 2][:: 1 - dart % 2 * 2] for dart in ring]) for ring in piece["rings"])
        assert (shapely.Polygon(shell, holes).buffer(0) ^ wanted).area < 0.01 * wanted.area


def test_a_page_is_no_larger_than_its_picture_and_its_allowance(tmp_path):
    noise = np.random.default_rng(1).integers(0, 256, (700, 1000, 3), dtype=np.uint8)
    Image.fromarray(noise).save(tmp_path / "photo.jpg", quality=10)
    made = jigsaw.make(tmp_path / "photo.jpg", pieces=12, cut="hex", seed=1)
    made.design.picture.file_size = (tmp_path / "photo.jpg").stat().st_size
    made.write(tmp_path / "p.html")
    assert (tmp_path / "p.html").stat().st_size <= (tmp_path / "photo.jpg").stat().st_size + 100_000 + 1000 * len(made)


def test_too_many_pieces_are_refused_before_any_is_cut(tmp_path):
    with pytest.raises(jigsaw.JigsawError, match="at most 5,000 pieces"):
        jigsaw.make(grid="200x200", outputs=tmp_path / "p.html")
