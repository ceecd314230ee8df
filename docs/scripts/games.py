"""Render docs/images/games.jpg and play.jpg: python docs/scripts/games.py

Needs playwright, chromium, and three.js from `npm install` in tests/.
"""

import io
import json
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageFilter

import jigsaw

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))
TABLE = "#ece6dc"
SCENE = """async ([file, width, height, eye, target, lifted, table]) => {
  const THREE = await import("three");
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  const { scene: pieces } = await new GLTFLoader().loadAsync(file);
  pieces.traverse((node) => { node.castShadow = node.receiveShadow = true; });
  for (const piece of pieces.children) {
    const [x, , z] = piece.userData.solved;
    if (!lifted && (piece.userData.kind !== "interior" || x + z > 0.015)) {
      piece.position.fromArray(piece.userData.solved);
      piece.quaternion.identity();
    } else if (piece.name === lifted) {
      piece.position.y += 0.006;
      piece.rotation.set(0.1, 0.35, -0.05);
    }
  }
  const sun = new THREE.DirectionalLight(0xffffff, 2.3), reach = lifted ? 0.07 : 0.25;
  sun.position.set(-0.3, 0.42, 0.16);
  sun.castShadow = true;
  sun.shadow.mapSize.set(2048, 2048);
  sun.shadow.normalBias = reach / 400;
  Object.assign(sun.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach, near: 0.1, far: 1 });
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(9, 9), new THREE.MeshLambertMaterial({ color: table }));
  floor.rotation.x = -Math.PI / 2;
  floor.receiveShadow = true;
  const scene = new THREE.Scene().add(pieces, sun, floor, new THREE.HemisphereLight(0xffffff, 0x8a8078, 1.35));
  const camera = new THREE.PerspectiveCamera(30, width / height, 0.01, 10);
  camera.position.fromArray(eye);
  camera.lookAt(...target);
  const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
  renderer.shadowMap.enabled = true;
  renderer.setSize(width, height);
  renderer.render(scene, camera);
  document.body.replaceChildren(renderer.domElement);
}"""


def sprites(folder: Path, size: tuple[int, int]) -> Image.Image:
    """The bottom right of the puzzle, with the pieces farther from the corner drawn apart."""
    manifest = json.loads((folder / "pieces.json").read_text())
    sheet = Image.new("RGBA", (manifest["width"] + 50, manifest["height"] + 50), TABLE)
    for piece in manifest["pieces"]:
        column, row = map(int, Path(piece["file"]).stem.split("_")[1:])
        x, y = piece["x"] - 90 * max(6 - column, 0), piece["y"] - 90 * max(4 - row, 0) * (column < 6)
        sprite = Image.open(folder / piece["file"])
        shadow = Image.new("L", (sprite.width + 40, sprite.height + 40))
        shadow.paste(90, (20, 20), sprite.getchannel("A"))
        if column < 6:
            sheet.paste("black", (x - 16, y - 14), shadow.filter(ImageFilter.GaussianBlur(5)))
        sheet.paste(sprite, (x, y), sprite)
    return sheet.crop((sheet.width - size[0], sheet.height - size[1], *sheet.size))


def play() -> None:
    """A page on a desktop with its top rows done, beside the same page on a phone."""
    from browser import chromium
    from playing import Table

    sheet = Image.new("RGB", (1400, 680), "white")
    with tempfile.TemporaryDirectory() as temporary, chromium() as browser:
        path = Path(temporary) / "Happy birthday.html"
        jigsaw.make(ROOT / "examples/harbor.jpg", pieces=48, seed=7, whimsy="cat", outputs=path)
        for left, width, done in ((0, 1030, 24), (1040, 360, 0)):
            page = browser.new_page(viewport={"width": width, "height": 680})
            page.goto(path.as_uri())
            table = Table(page)
            for piece in range(done):
                table.drag(piece, table.homes()[piece])
            sheet.paste(Image.open(io.BytesIO(page.screenshot())), (left, 0))
    sheet.save(ROOT / "docs/images/play.jpg", quality=80, optimize=True)


def main() -> None:
    from browser import chromium
    from formats.site import visit

    sheet = Image.new("RGB", (2800, 1400), "white")
    with tempfile.TemporaryDirectory() as temporary, chromium() as browser:
        folder = Path(temporary)
        puzzle = jigsaw.make(ROOT / "examples/harbor.jpg", grid="8x6", seed=7)
        puzzle.write(folder / "table.glb", preset="game", scatter=True)
        puzzle.write(folder / "close.glb", preset="game", points=64, bevel=0.5, bevel_segments=3)
        puzzle.write(sprites=folder / "sprites", sprite_bevel=7, sprite_bleed=1)
        views = {
            (0, 0): ["table.glb", 1690, 1400, [0.014, 0.43, 0.285], [0.014, 0, 0.012], None],
            (1710, 0): ["close.glb", 1090, 690, [0.018, 0.05, 0.036], [0.01, 0.005, -0.024], "piece_4_1"],
        }
        with visit(browser, folder) as page:
            for corner, view in views.items():
                page.evaluate(SCENE, [*view, TABLE])
                sheet.paste(Image.open(io.BytesIO(page.locator("canvas").screenshot())), corner)
        sheet.paste(sprites(folder / "sprites", (1090, 690)), (1710, 710))
    sheet.reduce(2).save(ROOT / "docs/images/games.jpg", quality=76, subsampling=0, optimize=True)


if __name__ == "__main__":
    main()
    play()
