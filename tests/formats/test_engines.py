"""Real engines in a real browser load our files, with the very code that docs/games.md shows."""

import base64
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from formats.reading import Glb
from formats.site import visit
from PIL import Image

PHASER, PIXI, SNAP = re.findall(r"```js\n(.*?)```", (Path(__file__).parents[2] / "docs/games.md").read_text(), re.S)

THREE = """
const THREE = await import("three");
const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
const { scene } = await new GLTFLoader().loadAsync(file);
"""
FROM_ABOVE = """
const [width, depth] = scene.userData.size_mm.map((side) => side / 2000);
const camera = new THREE.OrthographicCamera(-width, width, depth, -depth, 0.01, 2);
camera.position.y = 1;
camera.rotation.x = -Math.PI / 2;
scene.traverse((node) => { if (node.isMesh) node.material = new THREE.MeshBasicMaterial({ map: node.material.map }); });
const renderer = new THREE.WebGLRenderer();
renderer.setSize(401, 307);
renderer.render(scene, camera);
return renderer.domElement.toDataURL();
"""


@pytest.fixture
def page(browser, tmp_path):
    with visit(browser, tmp_path) as opened:
        yield opened


def run(page, *code, file=None):
    return page.evaluate("async (file) => {" + "\n".join(code) + "}", file)


def differences(data_url, picture):
    drawn = Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2]))).convert("RGB")
    return np.abs(np.asarray(drawn, dtype=int)[: picture.height, : picture.width] - picture).max(axis=2)


def test_three_shows_the_picture_upright_and_the_check_catches_a_flipped_file(page, puzzles, tmp_path):
    puzzle = puzzles("whimsy")
    puzzle.write(tmp_path / "pieces.glb", preset="game")
    wrong = differences(run(page, THREE, FROM_ABOVE, file="pieces.glb"), puzzle.picture) > 20
    assert wrong.mean() < 0.001
    for axis in (0, 1):
        glb = Glb(tmp_path / "pieces.glb")
        for mesh in glb.json["meshes"]:
            uv = glb.array(mesh["primitives"][0]["attributes"]["TEXCOORD_0"])
            uv[:, axis] = 1 - uv[:, axis]
        glb.save(tmp_path / f"flipped{axis}.glb")
        assert (differences(run(page, THREE, FROM_ABOVE, file=f"flipped{axis}.glb"), puzzle.picture) > 20).mean() > 0.8


@pytest.mark.parametrize("compact", [False, True])
def test_three_picks_the_piece_under_a_ray_with_the_manuals_code(page, ribbon, tmp_path, compact):
    ribbon.write(tmp_path / "pieces.glb", compact=compact)
    aim = """
    scene.updateMatrixWorld();
    const down = new THREE.Vector3(0, -1, 0);
    const above = (node) => new THREE.Raycaster(node.position.clone().setY(1), down);
    return scene.children.map((node) => pick(above(node), scene.children).userData.id);
    """
    assert run(page, THREE, SNAP, aim, file="pieces.glb") == list(range(len(ribbon)))


def test_three_solves_a_scattered_puzzle_with_the_snapping_code(page, ribbon, tmp_path):
    ribbon.write(tmp_path / "pieces.glb", scatter=True)
    assert (differences(run(page, THREE, FROM_ABOVE, file="pieces.glb"), ribbon.picture) > 20).all()
    drop = "for (const piece of scene.children) { piece.position.fromArray(piece.userData.solved).x += 0.003;"
    solved = run(page, THREE, SNAP, drop, "snap(piece, scene.children); }", FROM_ABOVE, file="pieces.glb")
    assert (differences(solved, ribbon.picture) > 20).mean() < 0.001
    beside_a_neighbor = """
    const [first, second] = scene.children;
    first.quaternion.identity();
    first.position.fromArray(first.userData.solved).x += 1;
    second.position.fromArray(second.userData.solved).x += 1.003;
    snap(second, scene.children);
    return second.position.x - second.userData.solved[0];
    """
    assert run(page, THREE, SNAP, beside_a_neighbor, file="pieces.glb") == pytest.approx(1)


@pytest.fixture(params=[4096, 256], ids=["one page", "several pages"])
def atlas(request, ribbon, tmp_path):
    files = ribbon.write(atlas=tmp_path / "atlas.json", atlas_page=request.param, sprite_bleed=1).files
    assert (len(files) > 2) == (request.param == 256)


def test_pixi_rebuilds_the_picture(page, ribbon, atlas):
    page.add_script_tag(url="/npm/pixi.js/dist/pixi.min.js")
    start = "const app = new PIXI.Application(); await app.init({ width: 401, height: 307, autoStart: false });"
    drawn = run(page, start, PIXI, "app.render(); return app.canvas.toDataURL();")
    assert differences(drawn, ribbon.picture).max() <= 3


def test_phaser_rebuilds_the_picture_and_snaps_a_dragged_piece(page, ribbon, atlas):
    page.add_script_tag(url="/npm/phaser/dist/phaser.min.js")
    # On a canvas of odd size, Phaser's camera is off by half a pixel.
    settings = "type: Phaser.WEBGL, width: 402, height: 308, scene: Table, roundPixels: true, audio: { noAudio: true }"
    run(page, PHASER, f"window.game = new Phaser.Game({{ {settings} }});")
    page.wait_for_function("game.scene.scenes[0]?.children?.length === 35")
    lay_out = """
    const pieces = game.scene.scenes[0].children.list;
    for (const piece of pieces) piece.copyPosition(piece.frame.customData.solved);
    const { solved } = pieces.at(-1).setPosition(200, 150).frame.customData;
    await new Promise((done) => game.events.once("postrender", done));
    return solved;
    """
    snapshot = "return (await new Promise((done) => game.renderer.snapshot(done))).src;"
    solved = run(page, lay_out)
    assert differences(run(page, snapshot), ribbon.picture).max() > 100
    page.mouse.move(200, 150)
    page.mouse.down()
    page.mouse.move(solved["x"] - 6, solved["y"] - 5, steps=3)
    page.mouse.up()
    assert differences(run(page, snapshot), ribbon.picture).max() <= 3


def test_phaser_reads_a_page_as_a_plain_json_hash_too(page, ribbon, tmp_path):
    ribbon.write(atlas=tmp_path / "my atlas #1.json", atlas_page=256)
    first = json.loads((tmp_path / "my atlas #1.json").read_text())
    second = first["meta"]["related_multi_packs"][0]
    page.add_script_tag(url="/npm/phaser/dist/phaser.min.js")
    names = """
    return new Promise((done) => new Phaser.Game({ type: Phaser.CANVAS, audio: { noAudio: true }, scene: {
      preload() { for (const [image, text] of file) this.load.atlas(image, image, encodeURIComponent(text)); },
      create() { done(file.map(([image]) => this.textures.get(image).getFrameNames())); },
    } }));
    """
    pages = {"my atlas #1.json": first, second: json.loads((tmp_path / second).read_text())}
    loaded = run(page, names, file=[[sheet["meta"]["image"], name] for name, sheet in pages.items()])
    assert loaded == [list(sheet["frames"]) for sheet in pages.values()]


LIT_FROM_A_CHAIR = """
const camera = new THREE.PerspectiveCamera(35, 401 / 307, 0.01, 3);
camera.position.set(0, 0.2, 0.13);
camera.lookAt(0, 0, 0);
const sun = new THREE.DirectionalLight(0xffffff, 2);
sun.position.set(-1, 2, 1);
scene.add(sun, new THREE.HemisphereLight(0xffffff, 0x666666, 1.2));
const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(401, 307);
renderer.render(scene, camera);
return [renderer.domElement.toDataURL(), renderer.info.render.calls];
"""


def test_a_compact_file_looks_the_same_in_three_with_half_the_draw_calls(page, ribbon, tmp_path):
    ribbon.write(tmp_path / "full.glb", preset="game")
    ribbon.write(tmp_path / "small.glb", preset="game", compact=True)
    (full, calls), (small, fewer) = (run(page, THREE, LIT_FROM_A_CHAIR, file=f"{n}.glb") for n in ("full", "small"))
    assert (calls, fewer) == (70, 35)
    usual = Image.open(io.BytesIO(base64.b64decode(full.partition(",")[2]))).convert("RGB")
    assert np.asarray(usual).any(axis=2).mean() > 0.3 and (differences(small, usual) > 40).mean() < 0.01
