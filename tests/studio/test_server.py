"""The server as a browser, a script or a careless user meets it."""

import io
import json
import os
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
import trimesh
from driving import run_commands
from PIL import Image
from shapely.affinity import translate
from werkzeug.http import parse_options_header

import jigsaw
from jigsaw.errors import JigsawError
from jigsaw.studio import uploads
from jigsaw.studio.command import command_for, join_for_windows
from jigsaw.studio.lane import Abandoned, Lane, TaskFailed
from jigsaw.studio.order import LONGEST_VALUE, OFFERED, TARGETS, names_a_file, read_order

LANDS = b'<svg viewBox="0 0 9 6"><path d="M0 0H4L5 6H0Z"/><path d="M4 0H9V6H5Z" fill="red"/></svg>'
BLOB = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M1 1H8L5 4L8 8H1L3 4Z"/></svg>'
TOO_LONG_TO_TYPE = f"Hi{' ' * LONGEST_VALUE}Al@80,80,4"


def photo(size=(151, 97), noisy=True):
    data, shape = io.BytesIO(), (*size[::-1], 3)
    pixels = np.random.default_rng(1).integers(0, 255, shape, dtype=np.uint8) if noisy else np.zeros(shape, np.uint8)
    Image.fromarray(pixels).save(data, "PNG")
    return data.getvalue()


def upload(studio, kind, name, data):
    return studio.send(f"/api/uploads/{kind}?name={quote(name)}", data)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "studio.example"},
        {"Host": "127.0.0.1.example"},
        {"Origin": "http://studio.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ],
)
def test_other_sites_get_no_answer(studio, headers):
    assert studio.send("/api/catalog", Origin=studio.address[:-1]).status == 200
    assert studio.send("/api/catalog", **headers).status == 403
    assert studio.send("/api/border", {"rows": "a|3|3|8"}, **headers).status == 403


def test_the_page_may_load_and_run_only_its_own_files(studio):
    policy = studio.send("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "script-src 'self';" in policy and "unsafe" not in policy
    assert studio.send("/static/../app.py").status == 404


@pytest.mark.parametrize("name", [name for name, spec in OFFERED.items() if names_a_file(spec)])
def test_no_option_takes_a_path(studio, tmp_path, name):
    (tmp_path / "blob.svg").write_bytes(BLOB)
    for value in (
        str(tmp_path / "blob.svg"),
        "blob.svg",
        "LICENSE",
        "cat/../blob.svg",
        "classic,blob.svg",
        "upload:..",
        f"mirror:{tmp_path / 'blob.svg'}",
    ):
        answer = studio.ask("proof", pieces="30", **{name: value})
        assert (answer.status, answer.json["option"]) == (422, name)
        assert "never a path" in answer.json["message"]


def test_the_page_cannot_say_where_to_write(studio, tmp_path):
    for name in {option for option, _ in TARGETS.values()}:
        answer = studio.ask("download", more={"format": "svg"}, pieces="4", **{name: str(tmp_path / "out.json")})
        assert "has no option" in answer.json["message"]
    assert studio.ask("download", more={"format": "../x.svg"}, pieces="4").json["option"] == "format"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "option", "words"),
    [
        ({"pieces": "10001"}, "pieces", "up to 10,000 pieces"),
        ({"grid": "101x100"}, "grid", "up to 10,000 pieces"),
        ({"pieces": "many"}, "pieces", "not a whole number"),
        ({"pieces": "9", "seed": ""}, "seed", "give a seed"),
        ({"pieces": "9", "size": {"a": 1}}, "size", "text or a number"),
        ({"pieces": "9", "whimsy": ["cat"] * 61}, "whimsy", "up to 60 times"),
    ],
)
def test_a_bad_option_is_named(studio, options, option, words):
    answer = studio.ask("proof", **options)
    assert (answer.status, answer.json["option"]) == (422, option) and words in answer.json["message"]


def test_advice_comes_as_changes_to_the_options_that_were_sent(studio):
    figure = "upload:" + upload(studio, "file", "blob.svg", BLOB).json["key"]
    whimsies = [f"{figure}@150,90", "heart@100,50", f"{figure}@2,2"]
    answer = studio.ask("proof", grid="10x7", whimsy=whimsies)
    change = answer.json["advice"][0]["changes"]["whimsy"]
    assert change["replaces"] == 2 and change["with"].startswith(f"{figure}@") and b"/" not in answer.data
    assert studio.ask("proof", grid="10x7", whimsy=[*whimsies[:2], change["with"]]).status == 200


@pytest.mark.parametrize("cut", [[1], {"key": "sample"}, {"key": "../a"}, {"key": "sample", "kept": [1, "x"]}])
def test_a_damaged_kept_cut_is_refused(studio, cut):
    assert studio.ask("proof", more={"cut": cut}, pieces="4").status == 422
    assert studio.ask("proof", pieces="30", whimsy="artwork:sample:0").status == 422


@pytest.mark.parametrize("task", ["scan", "assembly", "spare"])
def test_a_box_takes_only_uploads(studio, task):
    key = upload(studio, "file", "blob.svg", BLOB).json["key"]
    fields = {"format": "svg", "shown": "backs"}
    for box in ({"photos": []}, {"photos": ["../a"]}, {"photos": [key], "said": {"1": []}}, {"photos": [key]}):
        assert studio.send(f"/api/{task}", box | fields).status == 422
    assert studio.send(f"/pictures/{key}?page=1").status == 404


@pytest.mark.parametrize(
    "options",
    [
        {"cut": LANDS, "size": "90x60"},
        {"pieces": 12, "style": ["M0 0H41C30 30 70 30 59 0H100", "heart"], "preset": "kids", "stroke_color": "red"},
        {"pieces": 48, "outline": BLOB, "void": BLOB, "whimsy": "text:Al@80,40"},
        {"grid": "4x3", "inscribe": jigsaw.Inscription("Al", 30, 30, 5, 20), "corner_radius": "20%", "page": "a4"},
        {"grid": "2x2", "cell": 80, "sheet": "600x400", "inscribe": TOO_LONG_TO_TYPE, "strokes": "outline"},
    ],
)
def test_the_options_of_a_reopened_puzzle_cut_it_again(studio, options):
    saved = jigsaw.make(seed=5, **options).to_bytes("json")
    opened = studio.send("/api/saved", {"file": upload(studio, "file", "a.json", saved).json["key"]}).json
    again = studio.send("/api/download", {"options": opened["options"], "format": "json"}).json
    assert again.get("message") is None
    wanted = json.loads(jigsaw.make(jigsaw.load(saved, name="a.json")).to_bytes("json"))
    assert all(again[key] == wanted[key] for key in ("cuts", "figures", "inscriptions"))
    assert again["options"] == json.loads(saved)["options"]


def test_edits_of_the_first_release_find_their_whimsy_and_are_named_if_they_do_not_fit(studio):
    more = {"edits": [["move", "999@90,70"], ["flip", "0:500"]], "first_release": True}
    proof = studio.ask("proof", more=more, grid="8x6", whimsy="heart@50,50").json
    assert proof["options"]["whimsy"][0].startswith("heart@90,70")
    assert len(proof["left_out"]) == 1 and "0:500" in proof["left_out"][0]


def test_bad_uploads_and_bodies_leave_it_working(studio):
    for data, words in [(b"", "is empty"), (BLOB, "not a JPEG"), (photo()[:900], "damaged")]:
        message = upload(studio, "picture", "../my photo.png", data).json["message"]
        assert message.startswith("my photo.png") and words in message
    too_large = studio.send("/api/uploads/file?name=a", b"", Content_Length=str(uploads.LARGEST_UPLOAD + 1))
    assert too_large.status == 413 and "64 MB" in too_large.json["message"]
    for body in (b"[1]", b"{", b"[" * 100_000):
        assert studio.send("/api/proof", body, Content_Type="application/json").status == 400
    key = upload(studio, "file", "blob.svg", BLOB).json["key"]
    assert studio.send(f"/pictures/{key}").status == 404, "an upload is never served back"
    assert studio.ask("proof", grid="3x2").json["report"]["pieces"] == 6


def test_a_burst_is_answered_or_turned_away(studio):
    with ThreadPoolExecutor(48) as pool:
        answers = list(pool.map(lambda seed: studio.ask("proof", grid="4x3", seed=str(seed)), range(48)))
    assert {answer.status for answer in answers} <= {200, 429}
    assert all(answer.json["report"]["seed"] == seed for seed, answer in enumerate(answers) if answer.status == 200)
    assert studio.ask("proof", grid="3x2").status == 200


def test_old_uploads_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "MOST_HELD_BYTES", 25)
    held = uploads.Uploads(tmp_path)
    first, second = (held.add("a.svg", io.BytesIO(bytes(10))) for _ in range(2))
    held.get(first.key, "file")
    held.add("a.svg", io.BytesIO(bytes(10)))
    assert first.path.exists() and not second.path.exists()
    with pytest.raises(JigsawError, match="choose it again"):
        held.get(second.key, "file")


def test_a_lane_outlives_its_tasks():
    lane = Lane(60)
    try:
        with pytest.raises(TaskFailed, match="cut off"):
            lane.run(os._exit, 1)
        answers = iter([True])
        with pytest.raises(Abandoned):
            lane.run(time.sleep, 50, wanted=lambda: next(answers, False))
        assert lane.run(abs, -2) == 2
    finally:
        lane.close()


def test_a_lane_gives_up_on_a_task_that_takes_too_long():
    lane = Lane(0.1)
    try:
        with pytest.raises(JigsawError, match="stopped after"):
            lane.run(time.sleep, 50)
    finally:
        lane.close()


def test_a_busy_port_is_explained(studio):
    command = [sys.executable, "-m", "jigsaw", "studio", "--no-browser", "--port", str(studio.port)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 2
    assert result.stderr.startswith(f"jigsaw: port {studio.port} is in use") and result.stderr.count("\n") == 1


@pytest.mark.parametrize("kind", TARGETS)
def test_every_download_is_what_its_command_writes(studio, tmp_path, monkeypatch, kind):
    name = "-it's $(a) photo; ü.png"
    (tmp_path / name).write_bytes(photo())
    key = upload(studio, "picture", name, photo()).json["key"]
    order = {"picture": key, "more": {"format": kind}, "grid": "3 x 2", "style": ["heart", "classic"], "gap": "0.5"}
    monkeypatch.chdir(tmp_path)
    run_commands(studio.ask("command", **order).json["command"])
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != name]
    written = {path.relative_to(tmp_path).as_posix(): path.read_bytes() for path in files}
    answer = studio.ask("download", **order)
    got = {parse_options_header(answer.headers["Content-Disposition"])[1]["filename"]: answer.data}
    if len(written) > 1:
        with zipfile.ZipFile(io.BytesIO(answer.data)) as bundle:
            got = {member: bundle.read(member) for member in bundle.namelist()}
    assert got == written


def test_the_preview_is_the_puzzle_that_downloads(studio, tmp_path, monkeypatch):
    (tmp_path / "cat").write_bytes(BLOB)  # a file that is named like a built-in figure
    figure = "upload:" + upload(studio, "file", "cat", BLOB).json["key"]
    options = {"pieces": "48", "whimsy": [f"{figure}@50,60"], "void": ["star"], "preset": "laser", "gap": "0.7"}
    monkeypatch.chdir(tmp_path)
    run_commands(studio.ask("command", more={"format": "json"}, **options).json["command"])
    assert studio.ask("download", more={"format": "json"}, **options).data == Path("puzzle.json").read_bytes()
    shown, puzzle = studio.ask("proof", **options).json, jigsaw.load("puzzle.json").puzzle
    ends = [[float(number) for number in path.replace("L", " ").split()[-2:]] for path in shown["joints"]]
    assert np.array_equal(ends, puzzle.curves.stops[puzzle.joints])
    assert [len(shown["figures"][option]) for option in ("whimsy", "void")] == [1, 1]


@pytest.mark.parametrize("options", [{}, {"cut": "random"}, {"outline": "heart", "whimsy": ["cat"]}])
def test_a_draft_has_the_size_and_outline_of_its_proof(studio, options):
    key = upload(studio, "picture", "wide.png", photo((3001, 701), noisy=False)).json["key"]
    draft, proof = (studio.ask(task, key, pieces="40", **options).json for task in ("draft", "proof"))
    assert draft["size"] == proof["size"] and "report" not in draft
    assert len(draft["joints"]) == pytest.approx(len(proof["joints"]), rel=0.1)


def test_a_switch_is_a_bare_flag(tmp_path):
    order = read_order({"options": {"pieces": 9, "seed": 1, "mirror": True, "tray": False}}, uploads.Uploads(tmp_path))
    assert command_for(order, "dxf").command == "jigsaw make --pieces 9 --seed 1 --mirror -o puzzle.dxf"


def test_the_marked_parts_measure_what_was_asked(studio):
    joint = studio.ask("joint", grid="2x2", cell="100", neck="0.12", head="0.36", tab_size="0.3").json
    parts = {name: np.array(points) for name, points in joint["parts"].items()}
    assert np.ptp(parts["neck"][:, 0]) == pytest.approx(12, abs=2)
    assert np.ptp(parts["head"][:, 0]) == pytest.approx(36, abs=1)
    assert parts["head"][0, 1] < parts["neck"][0, 1] < parts["concavity"][0, 1] > 0
    assert parts["shoulder"][0, 0] < parts["concavity"][0, 0]
    assert joint["hold"] == "firm" and studio.ask("joint", grid="2x2", style="none").json["hold"] == "loose"


def test_a_beveled_piece_is_a_closed_solid(studio):
    data = studio.ask("solid", more={"stage": "beveled", "piece": "4"}, grid="3x3", thickness="5").data
    start = 4 + int.from_bytes(data[:4], "little")
    header = json.loads(data[4:start])
    vertices, front, body, *_ = np.split(
        np.frombuffer(data, "<u4", offset=start), np.cumsum([*header["arrays"].values()])
    )
    mesh = trimesh.Trimesh(vertices.view("<f4").reshape(-1, 10)[:, :3], np.concatenate([front, body]).reshape(-1, 3))
    area = jigsaw.make(grid="3x3", seed=1).to_shapely()[4].area
    assert mesh.is_watertight and mesh.volume == pytest.approx(5 * area, rel=0.03)


def test_only_pieces_that_truly_fit_may_trade_places(studio):
    pieces = studio.ask("pieces", grid="8x6", fits="identical").json["pieces"]
    shapes = jigsaw.make(grid="8x6", fits="identical", seed=1).to_shapely()
    for piece, shape in zip(pieces, shapes, strict=True):
        for other in range(0, 48, 5):
            slid = translate(shapes[other], *np.subtract(piece["center"], pieces[other]["center"]))
            assert (shape.symmetric_difference(slid).area < 1) == (piece["shape"] == pieces[other]["shape"])
    assert len({piece["shape"] for piece in pieces}) < 40


def test_two_uploads_of_one_name_give_a_command_that_works(studio, tmp_path, monkeypatch):
    shapes = [BLOB, BLOB.replace(b"L5 4", b"L9 4")]
    whimsies = ["upload:" + upload(studio, "file", "shape.svg", shape).json["key"] for shape in (*shapes, BLOB)]
    order = {"more": {"format": "svg"}, "pieces": "60", "whimsy": whimsies}
    answer = studio.ask("command", **order).json
    assert answer["files"] == ["shape.svg", "2/shape.svg"]
    monkeypatch.chdir(tmp_path)
    Path("2").mkdir()
    for name, shape in zip(answer["files"], shapes, strict=True):
        Path(name).write_bytes(shape)
    run_commands(answer["command"])
    assert studio.ask("download", **order).data == Path("puzzle.svg").read_bytes()


@pytest.mark.parametrize("kind", ["svg", "glb", "json"])
def test_an_edited_design_is_what_its_command_writes(studio, tmp_path, monkeypatch, kind):
    monkeypatch.chdir(tmp_path)
    edits = [["redraw", "0:1"], ["whimsy", "fish@90,50,35"], ["merge", "0:1"]]
    order = {"more": {"format": kind, "edits": edits}, "grid": "7x5", "preset": "game", "thickness": "4"}
    order["picture"] = upload(studio, "picture", "a.png", photo()).json["key"]
    Path("design.json").write_bytes(studio.ask("download", **order | {"more": {"format": "json", "edits": edits}}).data)
    run_commands(studio.ask("command", **order).json["command"])
    assert studio.ask("download", **order).data == Path(f"puzzle.{kind}").read_bytes()


@pytest.mark.parametrize(
    "edit",
    [
        ["whimsy", "blob.svg"],
        ["move", "../x@1,1"],
        ["adjust", "x.svg@1,1"],
        ["whimsy", "mirror:blob.svg"],
        ["outputs", "1"],
        "split 3",
    ],
)
def test_no_edit_takes_a_path(studio, edit):
    answer = studio.ask("proof", more={"edits": [edit]}, pieces="12")
    assert answer.status == 422 and answer.json["option"] in ("whimsy", "edits", None)
    assert upload(studio, "file", "a", BLOB).status == 200
    assert studio.send("/api/uploads/file?name=a&key=../a", BLOB).status == 422


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("cut.svg", "cut.svg"),
        ("text:Anna&Tom", '"text:Anna&Tom"'),
        ("a<b>|^ c", '"a<b>|^ c"'),
        ("cat@10,20", '"cat@10,20"'),
        ('5" & more', '"5"" & more"'),
        ("a\\b\\", '"a\\b\\\\"'),
        ("10%", '"10%"'),
        ("a%OS%b", '"a"^%"OS"^%"b"'),
        ("", '""'),
    ],
)
def test_a_command_for_windows_keeps_text_from_the_shell(word, typed):
    assert join_for_windows(["jigsaw", word]) == f"jigsaw {typed}"
