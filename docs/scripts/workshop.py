"""Render the pictures of the laser, paper and 3D-printing pages: python docs/scripts/workshop.py

Needs rsvg-convert, pdftoppm, playwright, chromium, and three.js from `npm install` in tests/.
"""

import io
import subprocess
import sys
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path
from xml.etree import ElementTree

from PIL import Image, ImageDraw

import jigsaw

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))
HARBOR = ROOT / "examples/harbor.jpg"
TABLE = "#ece6dc"
SCENE = """async ([file, width, height, distance, table]) => {
  const THREE = await import("three");
  const { STLLoader } = await import("three/addons/loaders/STLLoader.js");
  const mesh = (await new STLLoader().loadAsync(file)).rotateX(-Math.PI / 2).center();
  mesh.computeBoundingBox();
  const reach = mesh.boundingBox.max.length();
  const plastic = new THREE.Mesh(mesh, new THREE.MeshStandardMaterial({ color: 0xe8863a, roughness: 0.6 }));
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(9e3, 9e3), new THREE.MeshLambertMaterial({ color: table }));
  floor.rotation.x = -Math.PI / 2;
  floor.position.y = mesh.boundingBox.min.y;
  const sun = new THREE.DirectionalLight(0xffffff, 3.4);
  sun.position.set(-1.1 * reach, 0.9 * reach, -0.5 * reach);
  sun.castShadow = plastic.castShadow = plastic.receiveShadow = floor.receiveShadow = true;
  sun.shadow.mapSize.set(4096, 4096);
  sun.shadow.normalBias = reach / 500;
  Object.assign(sun.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach, far: 4 * reach });
  const scene = new THREE.Scene().add(plastic, floor, sun, new THREE.HemisphereLight(0xffffff, 0x605850, 1));
  const camera = new THREE.PerspectiveCamera(20, width / height, 10, 9e3);
  camera.position.set(0, 0.85, 0.52).multiplyScalar(distance * reach);
  camera.lookAt(0, 0, 0.03 * reach);
  const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
  renderer.shadowMap.enabled = true;
  renderer.setSize(width, height);
  renderer.render(scene, camera);
  document.body.replaceChildren(renderer.domElement);
}"""


def drawn(*command: str) -> Image.Image:
    return Image.open(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout)).convert("RGB")


def svg(name: str) -> Image.Image:
    return drawn("rsvg-convert", "-b", "white", "-w", "2400", name)


def pdf(name: str, page: int) -> Image.Image:
    return drawn("pdftoppm", "-r", "150", "-f", str(page), "-l", str(page), name)


def save(name: str, panels: list[Image.Image], height: int) -> None:
    """Side by side, on a table."""
    panels = [
        panel.resize((panel.width * height // panel.height, height), Image.Resampling.LANCZOS) for panel in panels
    ]
    sheet, x = Image.new("RGB", (sum(panel.width + 12 for panel in panels) + 12, height + 24), TABLE), 12
    for panel in panels:
        sheet.paste(panel, (x, 12))
        x += panel.width + 12
    if name.endswith(".png"):
        sheet.quantize(48, Image.Quantize.FASTOCTREE).save(ROOT / "docs/images" / name, optimize=True)
    else:
        sheet.save(ROOT / "docs/images" / name, quality=74, subsampling=0, optimize=True)


def laser_and_paper() -> None:
    puzzle = jigsaw.make(HARBOR, pieces=35, size="175x125", whimsy="ship", preset="laser", seed=7)
    puzzle.write("cut.svg", tray=True, numbers=True, mirror=True, sheet="200x150", stroke_width=0.4)
    jigsaw.coupon("coupon.svg", stroke_width=0.25)
    save("laser.png", [svg("cut-1.svg"), svg("coupon.svg")], 440)
    puzzle.write("sheet.svg", layout="sheets", sheet="300x200", print="print.pdf", engrave=True, stroke_width=0.5)
    save("laser-sheets.jpg", [svg("sheet.svg"), pdf("print.pdf", 1)], 460)
    jigsaw.make(HARBOR, pieces=35, size="28x20cm", style="chunky", seed=7, paper="paper.pdf")
    save("paper.jpg", [pdf("paper.pdf", page) for page in (1, 2, 3, 4)], 480)


def printed() -> None:
    from browser import chromium
    from formats.site import visit

    puzzle = jigsaw.make(HARBOR, preset=["print3d", "kids"], grid="4x3", size="140x100", gap=0.4, seed=3)
    puzzle.write(
        "relief.stl", relief=1.5, relief_step=0.4, tray=True, tray_width=6, spacing=8, sheet="330x120", bed_margin=0
    )
    jigsaw.coupon("coupon.stl")
    panels = []
    with chromium() as browser, visit(browser, Path.cwd()) as page:
        for view in (["relief.stl", 2500, 1000, 2.55], ["coupon.stl", 1100, 1000, 4.9]):
            page.evaluate(SCENE, [*view, TABLE])
            panels.append(Image.open(io.BytesIO(page.locator("canvas").screenshot())))
    save("3d-printing.jpg", panels, 480)


def colored() -> None:
    """The triangles of a 3MF from above, each in the color that the file gives it."""
    jigsaw.make(HARBOR, grid="6x4", size="168x120", seed=7, colors=6, outputs="color.3mf")
    with zipfile.ZipFile("color.3mf") as package:
        model = ElementTree.fromstring(package.read("3D/3dmodel.model"))
    colors = [base.get("displaycolor") for base in model.iterfind(".//{*}base")]
    per_mm, picture = 15, Image.new("RGB", (168 * 15, 120 * 15))
    pen = ImageDraw.Draw(picture)
    for mesh in model.iterfind(".//{*}mesh"):
        points = [[float(vertex.get(axis)) for axis in "xyz"] for vertex in mesh.iterfind(".//{*}vertex")]
        for triangle in mesh.iterfind(".//{*}triangle"):
            corners = [points[int(triangle.get(name))] for name in ("v1", "v2", "v3")]
            if min(z for _, _, z in corners) > 2.6:
                pen.polygon([(x * per_mm, (120 - y) * per_mm) for x, y, _ in corners], colors[int(triangle.get("p1"))])
    picture.reduce(3).quantize(64).save(ROOT / "docs/images/colors.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        laser_and_paper()
        printed()
        colored()
