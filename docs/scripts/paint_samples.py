"""Paint examples/harbor.jpg and examples/barn.png: python docs/scripts/paint_samples.py"""

import math
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFilter

WIDTH, HEIGHT, HORIZON, SUN = 2100, 1500, 850, (1400, 715)
FINE = 2  # layers are drawn this much larger, then reduced, for smooth edges
WALLS = ["#f2b134", "#e8604c", "#f7e3b5", "#3fa7a3", "#f08a5d", "#e77d9a", "#6b9bd1", "#f6cf65", "#c9483f"]
Points = Sequence[tuple[float, float]]
Pixels = NDArray[np.floating]
chance = random.Random(11)
between = chance.uniform


def mix(a: str, b: str, share: float) -> str:
    pairs = zip(ImageColor.getrgb(a), ImageColor.getrgb(b), strict=True)
    return "#" + "".join(f"{round(p + (q - p) * min(max(share, 0), 1)):02x}" for p, q in pairs)


def bow(a: tuple[float, float], pull: tuple[float, float], b: tuple[float, float]) -> Points:
    t = np.linspace(0, 1, 24)[:, None]
    return [(x, y) for x, y in (1 - t) ** 2 * a + 2 * t * (1 - t) * pull + t**2 * b]


class Layer:
    """A transparent sheet. `at` moves and scales what is drawn next."""

    def __init__(self, size: tuple[int, int] = (WIDTH, HEIGHT)) -> None:
        self.image = Image.new("RGBA", (size[0] * FINE, size[1] * FINE))
        self.pen = ImageDraw.Draw(self.image)
        self.at(0, 0)

    def at(self, x: float, y: float, scale: float = 1, facing: int = 1) -> "Layer":
        self.x, self.y, self.scale, self.facing = x, y, scale, facing
        return self

    def _placed(self, points: Points) -> Points:
        wide = self.scale * self.facing
        return [((self.x + x * wide) * FINE, (self.y + y * self.scale) * FINE) for x, y in points]

    def shape(self, color: str, *points: tuple[float, float]) -> None:
        self.pen.polygon(self._placed(points), color)

    def line(self, color: str, width: float, *points: tuple[float, float]) -> None:
        self.pen.line(self._placed(points), color, max(1, round(width * self.scale * FINE)), "curve")

    def box(self, color: str, x: float, y: float, width: float, height: float) -> None:
        self.shape(color, (x, y), (x + width, y), (x + width, y + height), (x, y + height))

    def oval(self, color: str, x: float, y: float, across: float, down: float = 0) -> None:
        turns = [step * math.tau / 64 for step in range(64)]
        self.shape(color, *[(x + across * math.cos(a), y + (down or across) * math.sin(a)) for a in turns])

    def arch(self, color: str, x: float, y: float, width: float, height: float) -> None:
        self.oval(color, x + width / 2, y + width / 2, width / 2)
        self.box(color, x, y + width / 2, width, height - width / 2)

    def pixels(self, blur: float = 0) -> Pixels:
        small = self.image.convert("RGBa").reduce(FINE).filter(ImageFilter.GaussianBlur(blur))
        return np.asarray(small, dtype=np.float32)


def lay(canvas: Pixels, paint: Pixels) -> None:
    canvas[:] = canvas * (1 - paint[..., 3:] / 255) + paint[..., :3]


def gradient(values: Pixels, stops: dict[int, str]) -> Pixels:
    channels = np.array([ImageColor.getrgb(color) for color in stops.values()]).T
    return np.stack([np.interp(values, list(stops), channel) for channel in channels], axis=-1)


def noise(across: int, down: int) -> Pixels:
    coarse = np.array([[between(-1, 1) for _ in range(across)] for _ in range(down)], np.float32)
    return np.asarray(Image.fromarray(coarse).resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC))


def afloat(canvas: Pixels, layer: Layer, waterline: int, ripples: Pixels, reach: float = 420) -> None:
    """Lay a layer over its own rippled reflection."""
    paint = layer.pixels()
    rows, columns = np.ogrid[waterline:HEIGHT, :WIDTH]
    depth, wave = rows - waterline, ripples[waterline:]
    row = np.clip(waterline - depth * 1.15 + wave * 5, 0, waterline).astype(int)
    column = np.clip(columns + wave * (5 + depth * 0.11), 0, WIDTH - 1).astype(int)
    strength = 0.8 * np.clip(1 - depth / reach, 0, 1) ** 0.6 * np.clip(3 - depth / reach * 3 + 5 * wave, 0, 1)
    lay(canvas[waterline:], paint[row, column] * strength[..., None] * (0.8, 0.82, 0.92, 1))
    lay(canvas, paint)


def sky_and_sea() -> Pixels:
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    sky = {0: "#1f3f86", 190: "#5653a6", 370: "#c0629f", 540: "#f9826f", 700: "#ffb85c", HORIZON: "#ffdf8a"}
    sea = {HORIZON + 1: "#f7a877", 910: "#b0789c", 1020: "#3f86ad", 1220: "#127b96", HEIGHT: "#0d3f6b"}
    canvas = gradient(y + (y < HORIZON) * (y - HORIZON) * (SUN[0] - x) / 14000, sky | sea)
    glow = np.exp(-np.hypot((x - SUN[0]) / 1.5, y - SUN[1]) / 190)[..., None]
    canvas += glow * ((255, 244, 190) - canvas)
    layer = Layer()
    for _ in range(70):
        layer.oval("#e6e3ff", between(0, WIDTH), 230 * chance.random() ** 1.6, between(1, 2.6))
    layer.oval("#fffbe2", *SUN, 88)
    banks = [(760, 190, 300), (1560, 150, 260), (1980, 290, 240), (1180, 360, 330), (230, 130, 230)]
    for left, base, span in [*banks, (1640, 520, 220), (900, 545, 230), (1130, 660, 150), (2040, 640, 190)]:
        low = base / 660
        puffs = [(u, (1 - abs(u)) * between(26, 78 - 48 * low) + 7) for u in np.linspace(-0.9, 0.9, 13)]
        tones = [
            mix("#ffb199", "#fff3c0", low),
            mix("#e983a6", "#ffb583", low),
            mix("#8e66b3", "#ee7c86", low),
        ]
        for step, tone in enumerate(tones):
            for u, radius in puffs:
                cx, cy = left + u * span - step * 9, base - radius * 0.55 - step * 7
                layer.oval(tone, cx, cy, radius * 1.2 + 26 - step * 4, radius * 0.68 - step * 1.2)
        for _ in range(5):
            layer.oval(tones[0], left + between(-span, span), base + between(8, 46), between(50, 150), 3.5)
    for color, tall, phase in (("#e58e8f", 120, 0.4), ("#b86f98", 78, 2.2), ("#865c9b", 40, 4.1)):
        xs = np.arange(0, WIDTH + 10, 10)
        crest = 0.8 + 0.3 * np.sin(xs / 95 + phase) + 0.1 * np.sin(xs / 31 + 3 * phase)
        crest *= tall * np.clip((np.abs(xs - SUN[0]) - 130 + tall) / 330, 0, 1.2)
        layer.shape(color, (0, HORIZON), *zip(xs.tolist(), HORIZON - crest, strict=True), (WIDTH, HORIZON))
    for _ in range(2600):
        near = chance.random() ** 1.5
        tone = mix(mix("#ffc596", "#56c4c6", near * 2.6), "#14558a", chance.choice((0.1, 0.35, 0.8)) * near**0.3)
        layer.oval(tone, between(0, WIDTH), HORIZON + 5 + near * 650, between(8, 26 + 60 * near), 0.7 + 2.8 * near)
    for _ in range(520):
        near = chance.random() ** 1.5
        tone = mix("#fff6c8", "#ff9a5e", near * between(0.3, 1.5))
        across = chance.gauss(SUN[0], 42 + 105 * near)
        layer.oval(tone, across, HORIZON + 3 + near * 620, between(8, 34 + 36 * near), 1 + 3 * near)
    lay(canvas, layer.pixels())
    return canvas


def bush(layer: Layer, x: float, y: float, size: float, dark: str = "#1c5a52", light: str = "#8fbb4e") -> None:
    for step in range(44):
        lit = step / 44
        dx, dy = between(-1, 1) * (1 - lit / 2) + lit / 3, between(-0.6, 0.6) * (1 - lit / 2) - lit / 3
        layer.oval(mix(dark, light, lit**2), x + dx * size, y + dy * size, size * (0.45 - 0.3 * lit))


def house(layer: Layer, width: float, floors: int, wall: str) -> None:
    tall, roof = 22 + floors * 40, chance.choice(("#a83a32", "#c4532f", "#7d3545"))
    layer.box(wall, 0, -tall, width, tall)
    layer.box(mix(wall, "#4a2c6b", 0.42), 0, -tall, 17, tall)
    layer.box(mix(wall, "#fff3c4", 0.5), width - 4, -tall, 4, tall)
    layer.box(mix(wall, "#4a2c6b", 0.35), 0, -tall, width, 7)
    layer.box(mix(wall, "#4a2c6b", 0.2), width * 0.24, -tall - 36, 10, 30)
    ridge, rise = chance.choice(((0.2, 23), (0.2, 23), (0.5, 35)))
    top = [(width * ridge, -tall - rise), (width * (1 - ridge), -tall - rise)]
    layer.shape(roof, (-7, -tall), *top, (width + 7, -tall))
    for u in np.linspace(0, 1, 9):
        upper = (top[0][0] + u * (top[1][0] - top[0][0]), -tall - rise)
        layer.line(mix(roof, "#ffb070", 0.15 + 0.4 * u), 1.6, upper, (-7 + u * (width + 14), -tall))
    shutter, bays = chance.choice(("#1f6f66", "#27508c", "#fff1d6")), 2 + (width > 104)
    for floor in range(floors):
        for bay in range(bays):
            x, y = 11 + (bay + 0.5) * (width - 21) / bays, -tall + 17 + floor * 40
            layer.box(shutter, x - 5, y + 2, 23, 20)
            layer.box("#ffe98f" if chance.random() < 0.45 else "#3a2f5c", x, y, 13, 23)
            layer.box("#fff1d6", x - 3, y + 23, 19, 2.5)
            for dx in range(-2, 18, 4) if chance.random() < 0.25 else ():
                layer.oval(chance.choice(("#e0245e", "#2f7d4f")), x + dx, y + between(22, 27), 3.6)


def town() -> Layer:
    layer = Layer()
    hill = bow((0, 330), (640, 330), (1010, 950))
    layer.shape("#24544f", *hill, (0, 950))
    for x, y in hill[:-2]:
        bush(layer, x, y + 14, between(34, 52))
    for x, y in [hill[i] for i in (1, 2, 9, 10, 13, 16)]:
        layer.oval("#1a4a4a", x, y - 44, 15, 74)
        layer.oval("#3f7d4f", x + 6, y - 48, 7, 58)
    layer.at(300, 430)
    layer.oval("#2a9d9a", 36, -232, 35, 46)
    layer.oval("#6fd0b8", 47, -238, 17, 32)
    layer.line("#ffd66b", 4, (36, -275), (36, -308))
    layer.box("#f9dfae", 0, -228, 72, 228)
    layer.box("#b98a8f", 0, -228, 15, 228)
    for y in (-232, -166, -96):
        layer.box("#c4532f", -5, y, 82, 7)
    for x in (21, 46):
        layer.arch("#3a2f5c", x, -214, 17, 40)
    layer.oval("#27508c", 43, -128, 22)
    layer.oval("#fffaf0", 43, -128, 18)
    layer.line("#3a2f5c", 2.5, (43, -143), (43, -128), (35, -120))
    count = 0
    for base, end in ((480, 400), (595, 560), (710, 690), (825, 790), (932, 850)):
        x, scale = between(-60, -20), 0.66 + base / 2600
        while x < end:
            width, count = between(84, 124), count + chance.choice((1, 2, 4))
            foot = base + (between(-14, 22) if base < 900 else 0)
            house(layer.at(x, foot, scale), width, chance.choice((2, 3, 3)), WALLS[count % len(WALLS)])
            if base > 900:
                layer.arch("#4a2c4f", width / 2 - 4, -26, 20, 26)
                for stripe in range(int(width - 18) // 10):
                    layer.arch(("#fff6e0", WALLS[(count + 4) % 9])[stripe % 2], 16 + stripe * 10, -40, 10, 15)
            elif chance.random() < 0.55:
                bush(layer, width, -34, 30, *chance.choice((("#1c5a52", "#8fbb4e"), ("#8f1f6b", "#ff7fb6"))))
            x += width * scale + between(0, 9)
    layer.at(0, 0).box("#8c6478", 0, 930, 1090, 60)
    for row in range(4):
        for x in range(-(row % 2) * 17, 1060, 34):
            layer.box(mix("#a87884", "#eab48f", chance.random()), x, 939 + row * 13, 31, 10.5)
    layer.box("#f7d9a8", 0, 928, 1096, 8)
    for x in range(50, 1060, 140):
        layer.arch("#3a2f5c", x, 948, 52, 42)
        layer.line("#2b2547", 3.5, (x + 96 - 70, 930), (x + 96 - 70, 872))
        layer.oval("#fff3ad", x + 26, 868, 8)
    return layer


def lighthouse() -> Layer:
    layer = Layer()
    house(layer.at(1900, 905, 1.05), 122, 2, "#f7e3b5")
    layer.at(1820, 910)
    for band in range(6):
        low, high, y = 66 - band * 4.6, 61.4 - band * 4.6, -band * 68
        paint = ("#fff4e0", "#e03e36")[band % 2]
        for u in np.linspace(-1, 0.9, 20):
            tone = mix(paint, "#4a2c6b", (u + 0.55) * 0.36)
            layer.shape(tone, (u * low, y), (u * high, y - 68), (high, y - 68), (low, y))
        if band % 2 == 0:
            layer.arch("#3a2f5c", -16, y - 50, 18, 32)
    layer.box("#fff6b8", -29, -478, 58, 66)
    layer.box("#2b2547", -56, -416, 112, 11)
    for x in range(-54, 55, 12):
        layer.line("#2b2547", 2.4, (x, -412), (x, -440), (-54, -440))
    for x in (-29, -11, 11, 29):
        layer.line("#2b2547", 3, (x, -412), (x, -478))
    layer.shape("#c22f35", *bow((-39, -476), (0, -548), (39, -476)))
    layer.oval("#2b2547", 0, -518, 7)
    layer.at(0, 0)
    for y, start in ((925, 1750), (958, 1690), (995, 1630), (1022, 1580)):
        for x in range(start, WIDTH + 60, 62):
            w, h = between(48, 76), between(38, 66)
            peak, foot = (x + between(-18, 8), y - h), (x + between(-10, 14), y)
            layer.shape(
                mix("#3d3566", "#6b4a7a", chance.random()),
                (x - w, y),
                peak,
                (x + w * 0.7, y - h * 0.7),
                (x + w, y),
            )
            layer.shape(mix("#b8667a", "#f2a071", chance.random()), (x - w, y), (x - w * 0.7, y - h * 0.7), peak, foot)
        if y < 990:
            bush(layer, start + 330, y - 40, 44)
    return layer


def boat(layer: Layer, hull: str, sails: Sequence[str] = ()) -> None:
    """A sloop if it has sails, else a fishing boat."""
    if sails:
        for step in range(7):
            u, v = step / 7, (step + 1) / 7
            ends = [(-172 * (1 - t) ** 0.62 - 4, -76 - 350 * t) for t in (u, (u + v) / 2, v)]
            layer.shape(sails[step % 2], (-4, ends[0][1] - 6), *ends, (-4, ends[2][1] - 6))
        layer.shape(sails[2], *bow((8, -400), (160, -250), (176, -62)), *bow((176, -62), (90, -86), (22, -62)))
        layer.shape(mix(sails[2], "#b8405e", 0.3), *bow((8, -400), (84, -220), (62, -72)), (22, -62))
        layer.line("#4a2c3f", 6, (0, -30), (0, -452))
        layer.line("#4a2c3f", 6, (0, -80), (-184, -73))
        layer.shape("#e03e36", (0, -454), (-52, -444), (0, -432))
        layer.box("#fff1d6", -84, -58, 120, 30)
        for x in (-62, -26, 10):
            layer.oval("#27508c", x, -47, 5.5)
    else:
        layer.line("#4a2c3f", 6, (50, -30), (50, -220))
        layer.line("#4a2c3f", 1.6, (-160, -44), (50, -216), (180, -62))
        for flag in range(1, 9):
            x, y = 50 - flag * 23, -216 + flag * 18.8
            layer.shape(WALLS[flag], (x, y), (x + 17, y - 14), (x + 14, y + 15))
        layer.box("#fff1d6", -90, -112, 104, 84)
        layer.box("#c9483f", -100, -121, 124, 11)
        for x in (-80, -49, -18):
            layer.box("#2f6f9f", x, -98, 22, 28)
    sheer = bow((-170, -44), (10, -20), (190, -64))
    layer.shape(hull, *sheer, *bow((190, -64), (166, -16), (130, 0)), (-146, 0))
    layer.shape(mix(hull, "#1b1740", 0.55), (-152, -10), (148, -10), (130, 1), (-146, 1))
    layer.line("#fff1d6", 7, *sheer)
    for x in (-100, -30, 40):
        layer.oval("#ffd66b", x, -21, 4.5)


def garden() -> Layer:
    layer = Layer()
    for count, petals in ((520, ()), (120, ("#ff5d8f", "#ffd23f", "#fff1e0", "#f0433a", "#c77dff"))):
        for _ in range(count):
            x = 760 * chance.random() ** 1.4 - 20
            y, size = HEIGHT + 20 - between(0, 300) * (1 - (x / 760) ** 2), between(9, 19)
            if not petals:
                dx, dy = between(-60, 70), between(-80, -25)
                sides = [bow((x, y), (x + dx / 2 + k * dy, y + dy / 2 - k * dx), (x + dx, y + dy)) for k in (0.4, -0.4)]
                tone = mix("#0b3340", "#5fae58", chance.random() ** 2)
                layer.shape(tone, *sides[0])
                layer.shape(mix(tone, "#0b3340", 0.35), *sides[1])
                continue
            color, turn = chance.choice(petals), between(0, 6)
            for angle in turn + np.arange(5) * math.tau / 5:
                tone = mix(color, "#8f1f6b", 0.12 + 0.12 * math.sin(angle))
                layer.oval(tone, x + size * 0.75 * math.cos(angle), y + size * 0.7 * math.sin(angle), size * 0.58)
            layer.oval("#7a3b1d" if color == "#ffd23f" else "#ffc93c", x, y, size * 0.33)
    for x, y, scale in (
        (930, 400, 1),
        (1040, 470, 0.7),
        (1500, 300, 1.15),
        (1610, 385, 0.65),
        (640, 270, 0.7),
    ):
        for facing in (1, -1):
            tip = (56, -16 + 9 * facing)
            layer.at(x, y, scale, facing).shape("#fffaf0", *bow((0, 0), (20, -40), tip), *bow(tip, (22, -20), (0, 9)))
    return layer


def harbor() -> Image.Image:
    canvas, ripples = sky_and_sea(), 0.75 * noise(26, 210) + 0.35 * noise(70, 380)
    beam = Layer()
    for tip in (1150, 2500):
        for u in np.linspace(1, 0.05, 30):
            x = 1820 + (tip - 1820) * u
            beam.shape(f"#fff6c0{round(190 * (1 - u)):02x}", (1820, 458), (x, 458 - 62 * u), (x, 458 + 50 * u))
    lay(canvas, beam.pixels(blur=5))
    cream = "#fff4e0"
    fleet = [
        (1290, 875, 0.17, 1, "#3a2f5c", (cream, cream, "#e8604c")),
        (1570, 915, 0.3, -1, "#3a2f5c", ("#3fa7a3", cream, cream)),
        (250, 1065, 0.62, 1, "#2a9d9a", ()),
        (600, 1130, 0.78, -1, "#e03e36", ()),
        (1130, 1260, 1.12, 1, "#1f3f86", ("#e8483c", cream, "#ffc93c")),
        (1800, 1370, 0.92, -1, "#f2b134", ()),
    ]
    afloat(canvas, town(), 990, ripples, 470)
    afloat(canvas, lighthouse(), 1022, ripples, 520)
    for x, y, scale, facing, hull, sails in fleet:
        layer = Layer().at(x, y, scale, facing)
        boat(layer, hull, sails)
        afloat(canvas, layer, y, ripples, 330 * scale)
    lay(canvas, garden().pixels())
    canvas *= 1 + (0.016 * noise(60, 170) + 0.012 * noise(330, 330))[..., None]
    return Image.fromarray(np.clip(canvas, 0, 255).astype(np.uint8))


def barn() -> Image.Image:
    layer = Layer((1200, 900))
    layer.box("#6db7f0", 0, 0, 1200, 900)
    layer.shape("#4c9f45", *bow((0, 680), (560, 560), (1200, 650)), (1200, 900), (0, 900))
    layer.shape("#c1272d", (270, 740), (270, 420), (350, 270), (510, 190), (670, 270), (750, 420), (750, 740))
    layer.box("#f7f1e3", 430, 560, 160, 180)
    return layer.image.convert("RGB").reduce(FINE)


if __name__ == "__main__":
    examples = Path(__file__).parents[2] / "examples"
    harbor().save(examples / "harbor.jpg", quality=73, optimize=True, progressive=True)
    barn().save(examples / "barn.png", optimize=True)
