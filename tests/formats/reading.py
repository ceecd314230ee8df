"""Readers for the game formats that share no code with jigsaw, and a picture to test with."""

import base64
import json
import re
import struct
import zlib

import numpy as np
from PIL import Image


def ramps(width, height):
    """Red grows to the right and green downward, so a color tells where it came from. Blue is a checkerboard."""
    y, x = np.mgrid[:height, :width]
    channels = [(x + 0.5) * 255 / width, (y + 0.5) * 255 / height, 60 + 120 * ((x // 16 + y // 16) % 2)]
    return Image.fromarray(np.rint(np.dstack(channels)).astype(np.uint8))


def read_sprites(folder):
    """The manifest, and each piece's entry with its pixels."""
    manifest = json.loads((folder / "pieces.json").read_text())
    return manifest, [(piece, np.asarray(Image.open(folder / piece["file"]))) for piece in manifest["pieces"]]


def box_of(piece, pixels):
    return np.s_[piece["y"] : piece["y"] + pixels.shape[0], piece["x"] : piece["x"] + pixels.shape[1]]


def alpha_sum(folder):
    manifest, sprites = read_sprites(folder)
    total = np.zeros((manifest["height"], manifest["width"]), dtype=int)
    for piece, pixels in sprites:
        total[box_of(piece, pixels)] += pixels[..., 3]
    return total


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Glb:
    def __init__(self, path):
        data = path.read_bytes()
        total, text = struct.unpack_from("<II", data, 8)
        assert total == len(data)
        self.json, self.data = json.loads(data[20 : 20 + text]), bytearray(data[28 + text :])
        self.nodes = {node["name"]: node for node in self.json["nodes"]}

    def array(self, number):
        """An accessor, as a view that can be written to."""
        accessor = self.json["accessors"][number]
        view = self.json["bufferViews"][accessor["bufferView"]]
        kind = np.dtype(
            {5120: "i1", 5121: "u1", 5122: "<i2", 5126: "<f4", 5123: "<u2", 5125: "<u4"}[accessor["componentType"]]
        )
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}[accessor["type"]]
        strides = (view.get("byteStride", width * kind.itemsize), kind.itemsize)
        start = view["byteOffset"] + accessor.get("byteOffset", 0)
        return np.ndarray((accessor["count"], width), kind, self.data, start, strides)

    def triangles(self, name, material, attribute="POSITION"):
        """An attribute at the three corners of each of a node's triangles that have this material."""
        primitives = self.json["meshes"][self.nodes[name]["mesh"]]["primitives"]
        (found,) = (item for item in primitives if self.json["materials"][item["material"]]["name"] == material)
        return self.array(found["attributes"][attribute])[self.array(found["indices"]).reshape(-1, 3)].astype(float)

    def placed(self, name, material):
        from trimesh.transformations import quaternion_matrix

        x, y, z, w = self.nodes[name].get("rotation", (0, 0, 0, 1))
        turn = quaternion_matrix([w, x, y, z])[:3, :3]
        return self.triangles(name, material) @ turn.T + self.nodes[name]["translation"]

    def save(self, path):
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.data), len(text), b"JSON")
        path.write_bytes(head + text + struct.pack("<I4s", len(self.data), b"BIN\0") + self.data)


def page_board(path):
    """The board that a playable page holds."""
    packed = re.search(r'id="board"[^>]*>([^<]*)<', path.read_text(encoding="utf-8"))[1]
    return json.loads(zlib.decompress(base64.b64decode(packed)))
