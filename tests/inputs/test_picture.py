import io
import struct
import sys
import zlib
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageCms, PngImagePlugin, TiffImagePlugin

from jigsaw import crop_to_fit
from jigsaw.errors import JigsawError
from jigsaw.inputs.picture import load_picture

QUARTERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]], np.uint8)
UPRIGHT = QUARTERS.repeat(16, 0).repeat(32, 1)
# How a camera stores the upright scene under each EXIF orientation.
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.swapaxes(0, 1),
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(UPRIGHT, -1),
}


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def assert_upright(picture):
    assert (picture.mode, picture.size) == ("RGB", (64, 32))
    np.testing.assert_allclose(np.asarray(picture)[8::16, 16::32], QUARTERS, atol=12)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_comes_out_upright_once(kind, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    picture = load_picture(saved(Image.fromarray(STORED[orientation]), kind, exif=exif))
    assert_upright(picture)
    assert_upright(load_picture(picture))


@pytest.mark.parametrize(("mode", "kind"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG"), ("P", "GIF")])
def test_other_color_modes(mode, kind):
    assert_upright(load_picture(saved(Image.fromarray(UPRIGHT).convert(mode), kind)))


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (np.array([[0, 32896, 65535]], np.uint16), "PNG"),
        (np.array([[0, 32896, 65535]], ">u2"), "TIFF"),
        (np.array([[0, 32896, 65535]], np.int32), "TIFF"),
        (np.array([[np.nan, 0.502, 1.2]], np.float32), "TIFF"),
        (np.array([[0, 128, 255]], np.float32), "TIFF"),
    ],
)
def test_deep_gray_is_scaled_not_clipped(values, kind):
    assert np.asarray(load_picture(saved(Image.fromarray(values), kind)))[0, :, 0].tolist() == [0, 128, 255]


def test_transparency_is_laid_on_white():
    half = load_picture(saved(Image.new("RGBA", (2, 2), (255, 0, 0, 128)), "PNG"))
    assert half.getpixel((0, 0)) == (255, 127, 127)
    for mode in ("P", "L", "I;16"):
        assert load_picture(saved(Image.new(mode, (2, 2)), "PNG", transparency=0)).getpixel((0, 0))[0] == 255


def test_a_profile_is_applied_and_a_broken_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")
    red = Image.new("RGB", (2, 2), "red")
    picture = load_picture(saved(red, "PNG", icc_profile=swapped))
    assert picture.getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=3)
    assert not picture.info
    assert load_picture(saved(red, "PNG", icc_profile=b"nonsense")).getpixel((0, 0)) == (255, 0, 0)


def test_the_callers_image_is_left_alone():
    image = Image.new("RGB", (2, 2))
    image.info["dpi"] = (300, 300)
    assert load_picture(image) is not image
    assert image.info == {"dpi": (300, 300)}


def png_claiming(width, height):
    data = saved(Image.new("1", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (b"hello", "JPEG, PNG, WebP, HEIC or TIFF"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "damaged"),
        (b"FUJIFILMCCD-RAW 0201" + bytes(99), "camera raw file"),
        (b"II*\0\x10\0\0\0CR\2\0" + bytes(99), "camera raw file"),
        (saved(Image.fromarray(UPRIGHT), "TIFF", tiffinfo={50706: b"\1\4\0\0"}), "camera raw file"),
        (saved(Image.fromarray(UPRIGHT), "TIFF", tiffinfo={254: 1, 330: (8,)}), "camera raw file"),
        (b"<svg/>", "export it as PNG"),
        (saved(Image.fromarray(UPRIGHT), "JPEG")[:-60], "cut short"),
        (saved(Image.fromarray(UPRIGHT), "PNG")[:70], "cut short"),
        (png_claiming(20_000, 20_000), "300 megapixels"),
        (png_claiming(90_000, 90_000), "300 megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_pictures_are_named(data, words):
    before = Image.MAX_IMAGE_PIXELS
    with pytest.raises(JigsawError, match=words):
        load_picture(data)
    assert before == Image.MAX_IMAGE_PIXELS


def test_pillows_lower_limit_does_not_apply(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    picture = load_picture(saved(Image.fromarray(UPRIGHT), "PNG"))
    assert crop_to_fit(picture, 10, 10)[0].size == (32, 32)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(JigsawError, match=r"gone\.jpg: there is no such file"):
        load_picture(tmp_path / "gone.jpg")
    with pytest.raises(JigsawError, match="folder"):
        load_picture(tmp_path)


def test_crop_keeps_the_middle_and_says_so():
    image = Image.fromarray(UPRIGHT)
    assert crop_to_fit(image, 200, 100) == (image, None)
    square, note = crop_to_fit(image, 100, 100)
    assert np.array_equal(square, UPRIGHT[:, 16:48])
    assert "50%" in note and "left and right" in note and "100x50" in note
    strip, note = crop_to_fit(image, 400, 100)
    assert np.array_equal(strip, UPRIGHT[8:24]) and "top and bottom" in note
    with pytest.raises(JigsawError, match="positive"):
        crop_to_fit(image, float("nan"), 100)


def test_other_peoples_pictures(outside_files):
    folder = outside_files / "pictures"
    first, *turned = (np.asarray(load_picture(path)) for path in sorted(folder.glob("Landscape_*.jpg")))
    for other in turned:
        assert other.shape == (1200, 1800, 3)
        assert np.abs(other[::9, ::9].astype(int) - first[::9, ::9]).mean() < 5
    for path in folder.glob("*.png"):
        assert 60 < np.asarray(load_picture(path)).mean() < 230


def test_a_heic_photo_comes_out_upright_once():
    """The file is STORED[6], encoded by libheif with that orientation both in its container and in its EXIF."""
    data = Path(__file__).with_name("turned.heic").read_bytes()
    assert_upright(load_picture(data))
    with pytest.raises(JigsawError, match="cut short"):
        load_picture(data[:-40])


def test_a_png_with_a_long_editing_history():
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", "<rdf:li>edit</rdf:li>" * 200_000, zip=True)
    before = PngImagePlugin.MAX_TEXT_CHUNK
    assert_upright(load_picture(saved(Image.fromarray(UPRIGHT), "PNG", pnginfo=text)))
    assert before == PngImagePlugin.MAX_TEXT_CHUNK


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_no_more(progressive):
    noise = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
    exif = Image.Exif()
    exif[274] = 6
    data = saved(Image.fromarray(noise), "JPEG", progressive=progressive, exif=exif)
    assert load_picture(data[:-2]) == load_picture(data)
    for lost in (30, 200, len(data) // 2):
        with pytest.raises(JigsawError, match="cut short"):
            load_picture(data[:-lost])


def test_a_tiff_that_starts_with_its_thumbnail():
    buffer = io.BytesIO()
    with TiffImagePlugin.AppendingTiffWriter(buffer) as pages:
        Image.new("RGB", (8, 4)).save(pages, "TIFF", tiffinfo={254: 1})
        pages.newFrame()
        Image.fromarray(UPRIGHT).save(pages, "TIFF")
        pages.newFrame()
    assert_upright(load_picture(buffer.getvalue()))


def test_other_peoples_odd_pictures(outside_files):
    for name in ("big-xmp.png", "no-eoi.jpg"):
        assert load_picture(outside_files / "faults" / name).size == (160, 120)
    with pytest.raises(JigsawError, match="camera raw file"):
        load_picture(outside_files / "faults" / "raw-like.dng")


# Red, green, skin and white in sRGB, and the same colors in other spaces.
PATCHES = [(230, 40, 40), (40, 180, 70), (225, 172, 138), (255, 255, 255)]
DISPLAY_P3 = [(212, 61, 52), (88, 177, 85), (217, 174, 142), (255, 255, 255)]
ADOBE_RGB = [(198, 44, 44), (106, 179, 79), (210, 171, 139), (255, 255, 255)]
LINEAR = [(202, 5, 5), (5, 116, 16), (192, 105, 65), (255, 255, 255)]


def patches(colors):
    return Image.fromarray(np.array([colors], np.uint8).repeat(16, 0).repeat(16, 1))


def png_stating(colors, **chunks):
    info = PngImagePlugin.PngInfo()
    for kind, content in chunks.items():
        info.add(kind.encode(), content)
    return saved(patches(colors), "PNG", pnginfo=info)


def avif_stating(colors, primaries, transfer):
    data = saved(patches(colors), "AVIF", quality=100, subsampling="4:4:4")
    at = data.index(b"colrnclx") + 8
    return data[:at] + struct.pack(">HH", primaries, transfer) + data[at + 4 :]


def heic_stating(colors, primaries, transfer):
    codes = {"color_primaries": primaries, "transfer_characteristics": transfer, "matrix_coefficients": 6}
    pillow_heif.from_pillow(patches(colors)).save(file := io.BytesIO(), quality=-1, chroma=444, **codes)
    return file.getvalue()


def camera_adobe_rgb():
    exif = Image.Exif()
    exif[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    return saved(patches(ADOBE_RGB), "JPEG", exif=exif, quality=100, subsampling=0)


STATED = {
    "P3 in HEIC": lambda: heic_stating(DISPLAY_P3, 12, 13),
    "sRGB in HEIC": lambda: heic_stating(PATCHES, 1, 13),
    "P3 in AVIF": lambda: avif_stating(DISPLAY_P3, 12, 13),
    "unspecified in AVIF": lambda: avif_stating(PATCHES, 2, 2),
    "P3 in PNG": lambda: png_stating(DISPLAY_P3, cICP=bytes([12, 13, 0, 1])),
    "narrow range": lambda: png_stating(np.rint(16 + np.multiply(PATCHES, 219 / 255)), cICP=bytes([1, 13, 0, 0])),
    "gamma 1": lambda: png_stating(LINEAR, gAMA=struct.pack(">I", 100_000)),
    "the usual gamma": lambda: png_stating(PATCHES, gAMA=struct.pack(">I", 45_455)),
    "sRGB outranks gamma": lambda: png_stating(PATCHES, sRGB=b"\0", gAMA=struct.pack(">I", 100_000)),
    "chromaticities": lambda: png_stating(
        DISPLAY_P3, cHRM=struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)
    ),
    "nonsense": lambda: png_stating(PATCHES, cHRM=bytes(32), gAMA=bytes(4)),
    "a camera's Adobe RGB": camera_adobe_rgb,
}


@pytest.mark.parametrize("way", STATED)
def test_colors_that_are_stated_without_a_profile(way):
    np.testing.assert_allclose(np.asarray(load_picture(STATED[way]()))[8, 8::16], PATCHES, atol=4)


@pytest.mark.parametrize(("transfer", "curve"), [(16, "PQ"), (18, "HLG")])
def test_hdr_is_refused_by_name(transfer, curve):
    png = png_stating(PATCHES, cICP=bytes([9, transfer, 0, 1]))
    for data in (png, avif_stating(PATCHES, 9, transfer), heic_stating(PATCHES, 9, transfer)):
        with pytest.raises(JigsawError, match=rf"HDR picture \({curve}\).*JPEG"):
            load_picture(data)


def test_heic_names_its_extra_or_why_that_is_broken(monkeypatch, tmp_path):
    photo = Path(__file__).with_name("turned.heic")
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(JigsawError, match='HEIC needs the "heic" extra'):
        load_picture(photo)
    monkeypatch.delitem(sys.modules, "pillow_heif")
    (tmp_path / "pillow_heif.py").write_text("raise ImportError('libheif.so.1: no such file')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(JigsawError, match=r"installed but cannot be imported .*libheif\.so"):
        load_picture(photo)
