"""Choose a few colors for a picture, so that its areas look right and its small features still show."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from jigsaw.geometry.ragged import Floats

_SAMPLE_SIDE = 160  # pixels of the thumbnail from which colors are chosen
_LIGHTNESS_WEIGHT = 0.5
"""Scales Pillow's L, which runs to 255. At 100/255 it would weigh as in CIE76; a little more keeps shapes clear."""

_CANDIDATES = 48  # colors that stand for the whole picture in the search
_RADII = (3, 4, 5, 6, 7, 8, 10, 12)  # of features, in pixels of the thumbnail
_AROUND = 1.5  # radii from a feature's middle, where its surroundings are looked at
_DIRECTIONS = np.exp(2j * np.pi * np.arange(12) / 12)
_LEAST_CONTRAST = 7.0  # in CIELAB, beyond the feature's own mottle
_MOST_FEATURES = 6
_COLORS_A_FEATURE = 4  # one color in so many may be spent on a feature
_VANISHED = 0.3  # a feature that has the same color as over this share of its surroundings cannot be made out
_MOST_ERROR = 2.5  # times that of the closest colors: what saving the boldest feature may cost


class _Feature(NamedTuple):
    """A patch of one color that differs from what lies on every side of it."""

    boldness: float
    rgb: Floats
    around: Floats  # (n, 3), as `perceived` gives them


def perceived(picture: Image.Image) -> NDArray[np.uint8]:
    """(rows, columns, 3) in CIELAB, where distances are about as the eye judges them."""
    lightness, *tints = picture.convert("LAB").split()
    return np.asarray(Image.merge("RGB", [lightness.point(lambda level: level * _LIGHTNESS_WEIGHT), *tints]))


def closest_colors(picture: Image.Image, count: int) -> Floats:
    """Up to `count` RGB colors, by k-means from two starts: one suits photos, the other small patches of flat color."""
    return _clusters(picture.resize((_SAMPLE_SIDE, _SAMPLE_SIDE), Image.Resampling.NEAREST), count)[0]


def chosen_colors(picture: Image.Image, count: int) -> Floats:
    """Return `closest_colors`, unless a bold feature vanishes in them: it then gets a color of its own."""
    palette = closest_colors(picture, count)
    if len(palette) < max(count, _COLORS_A_FEATURE):
        return palette
    scale = _SAMPLE_SIDE / np.sqrt(picture.width * picture.height)
    width, height = np.clip(np.rint(np.multiply(picture.size, scale)), 1, 4 * _SAMPLE_SIDE).astype(int).tolist()
    features = _features(picture.resize((width, height), Image.Resampling.BOX))
    common, shares = _clusters(picture.resize((width, height), Image.Resampling.NEAREST), _CANDIDATES)
    offered = np.concatenate([palette, common, *(feature.rgb[None] for feature in features)])
    targets, first_own = _perceived_colors(offered), len(offered) - len(features)
    errors = _squared_distances(_perceived_colors(common), targets)
    # For each feature, from its own color and then from each around it to every offered color.
    distances = [
        _squared_distances(np.vstack([targets[own], each.around]), targets)
        for own, each in enumerate(features, first_own)
    ]

    def error(chosen: list[int]) -> float:
        return float(errors[:, chosen].min(axis=1) @ shares)

    def merged(feature: int, chosen: list[int]) -> float:
        """The share of a feature's surroundings that takes the same color as it does."""
        shown = distances[feature][:, chosen].argmin(axis=1)
        return float(np.mean(shown[1:] == shown[0]))

    def keeping(saved: list[int]) -> list[int]:
        """With these features in their own colors, exchange the others for as long as that helps."""

        def cost(some: list[int]) -> float:
            return error(some) * (1 + sum(merged(each, some) for each in saved))

        tries, places = [], range(len(saved), count)
        for start in range(_COLORS_A_FEATURE):  # each start gives up other colors for the features
            chosen, best = (
                list[int](),
                [*(first_own + each for each in saved), *((at + start) % count for at in places)],
            )
            while best != chosen:
                chosen = best
                swaps = ([*chosen[:at], new, *chosen[at + 1 :]] for at in places for new in range(len(offered)))
                best = min([chosen, *swaps], key=cost)
            tries.append(chosen)
        return min(tries, key=cost)

    chosen, saved = list(range(count)), list[int]()
    least_error, losses = error(chosen), [each.boldness * merged(at, chosen) ** 2 for at, each in enumerate(features)]
    for feature in np.argsort(losses, kind="stable")[::-1].tolist():
        if len(saved) < count // _COLORS_A_FEATURE and merged(feature, chosen) > _VANISHED:
            tried = keeping([*saved, feature])
            allowed = least_error * _MOST_ERROR ** (features[feature].boldness / features[0].boldness)
            if error(tried) <= allowed and merged(feature, tried) <= _VANISHED:
                chosen, saved = tried, [*saved, feature]
    return np.asarray(offered[chosen])


def _clusters(sample: Image.Image, count: int) -> tuple[Floats, Floats]:
    """Return the RGB color of each cluster, and its share of the picture."""
    seen = perceived(sample)
    starts = Image.Quantize.MEDIANCUT, Image.Quantize.MAXCOVERAGE
    tries = [Image.fromarray(seen).quantize(count, start, kmeans=1) for start in starts]
    best = min(tries, key=lambda reduced: np.square(np.asarray(reduced.convert("RGB"), dtype=float) - seen).sum())
    cluster = np.asarray(best)
    numbers, sizes = np.unique(cluster, return_counts=True)
    colors = [np.median(np.asarray(sample)[cluster == number], axis=0) for number in numbers]
    return np.array(colors), sizes / cluster.size


def _features(sample: Image.Image) -> list[_Feature]:
    """Return the boldest features, first to last."""
    smooth = sample.filter(ImageFilter.MedianFilter(3))
    seen, reach = perceived(smooth).astype(np.float32), round(_AROUND * max(_RADII))
    padded, (rows, columns) = np.pad(seen, [(reach, reach), (reach, reach), (0, 0)], "edge"), seen.shape[:2]

    def ring(radius: float) -> Floats:
        corners = [(reach + round(step.imag), reach + round(step.real)) for step in radius * _DIRECTIONS]
        return np.array([padded[top : top + rows, left : left + columns] for top, left in corners])

    boldness = np.zeros((len(_RADII), rows, columns))
    for number, radius in enumerate(_RADII):
        mottle = np.linalg.norm(ring(0.8 * radius) - seen, axis=3).mean(axis=0)
        contrast = np.linalg.norm(ring(_AROUND * radius) - seen, axis=3).min(axis=0) - mottle
        boldness[number] = np.where(contrast > _LEAST_CONTRAST, radius**2 * np.sqrt(np.abs(contrast)), 0)
    features: list[_Feature] = []
    while len(features) < _MOST_FEATURES and boldness.any():
        size, y, x = map(int, np.unravel_index(boldness.argmax(), boldness.shape))
        radius = _RADII[size]
        around = ring(_AROUND * radius)[:, y, x]
        features.append(_Feature(boldness[size, y, x], np.asarray(smooth)[y, x].astype(float), around))
        boldness[:, max(y - 2 * radius, 0) : y + 2 * radius, max(x - 2 * radius, 0) : x + 2 * radius] = 0
    return features


def _perceived_colors(colors: Floats) -> Floats:
    return np.asarray(perceived(Image.fromarray(colors.astype(np.uint8)[None]))[0], dtype=float)


def _squared_distances(colors: Floats, targets: Floats) -> Floats:
    return np.asarray(np.square(colors[..., None, :] - targets).sum(axis=-1))
