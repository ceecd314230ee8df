"""Files that the page has sent. They are kept in a private folder, and the page knows them only by key."""

import hashlib
import io
import os
import re
import secrets
import shutil
import threading
from collections import OrderedDict
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from jigsaw.errors import JigsawError

LARGEST_UPLOAD = 64_000_000
MOST_HELD, MOST_HELD_BYTES = 64, 512_000_000
SAMPLE = "sample"

_UNFIT_FOR_A_NAME = re.compile(r'[<>:"|?*]' if os.name == "nt" else "\0")
_LONGEST_NAME = 255
_KEY = re.compile("[0-9a-f]{16}")


class Gone(JigsawError):
    """The studio holds no upload with this key. The page may still have the file."""

    def __init__(self, key: str, option: str) -> None:
        super().__init__("the studio no longer holds that file: choose it again", option)
        self.key = key


@dataclass(frozen=True)
class Upload:
    key: str
    path: Path  # ends in the name that the file has on the user's disk, since saved puzzles record it
    preview: Path  # exists once the file has been read as a picture

    @property
    def name(self) -> str:
        return self.path.name

    def preview_of(self, page: int) -> Path:
        """Exists once the file has been scanned for pieces."""
        return self.preview.with_suffix(f".{page}.jpg")


class Uploads:
    """The least recently used files make room for new ones."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._held: OrderedDict[str, tuple[Upload, int]] = OrderedDict()
        self._lock, self._bringing_back = threading.Lock(), threading.Lock()

    def add(self, name: str, content: IO[bytes], key: str | None = None) -> Upload:
        """Hold a file. With a `key`, the page brings back a file that it has kept while the studio let it go."""
        if key is not None and not _KEY.fullmatch(key):
            raise JigsawError("that is no key of an upload")
        with self._bringing_back if key else nullcontext():
            return self.get(key, "file") if key and key in self._held else self._add(name, content, key)

    def add_own(self, name: str, content: bytes) -> Upload:
        """Hold a file that the studio made. The same bytes always get the same key."""
        return self.add(name, io.BytesIO(content), key_of(content))

    def _add(self, name: str, content: IO[bytes], key: str | None) -> Upload:
        key = key or secrets.token_hex(8)
        upload = Upload(key, self.folder / key / _file_name(name), self.folder / f"{key}.jpg")
        try:
            upload.path.parent.mkdir()
            with upload.path.open("xb") as file:
                shutil.copyfileobj(content, file)
                size = file.tell()
        except BaseException:
            self.discard(upload)
            raise
        with self._lock:
            self._held[key] = upload, size
            while len(self._held) > MOST_HELD or sum(size for _, size in self._held.values()) > MOST_HELD_BYTES:
                _delete(self._held.popitem(last=False)[1][0])
        return upload

    def get(self, key: str, option: str) -> Upload:
        if key == SAMPLE:
            sample = Path(__file__).with_name("static") / "sample.jpg"
            return Upload(key, sample, sample)
        with self._lock:
            if key not in self._held:
                raise Gone(key, option)
            self._held.move_to_end(key)
            return self._held[key][0]

    def discard(self, upload: Upload) -> None:
        with self._lock:
            self._held.pop(upload.key, None)
        _delete(upload)

    def without_folders(self, message: str) -> str:
        """A message from the library, with each upload called by its name alone."""
        return re.sub(re.escape(f"{self.folder}{os.sep}") + r"\w+[/\\]", "", message)


def key_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _delete(upload: Upload) -> None:
    shutil.rmtree(upload.path.parent, ignore_errors=True)
    for preview in upload.preview.parent.glob(f"{upload.key}.*"):
        preview.unlink(missing_ok=True)


def _file_name(name: str) -> str:
    name = _UNFIT_FOR_A_NAME.sub("_", re.split(r"[/\\]", name)[-1])
    name = "".join(c if c.isprintable() or (c.isspace() and c > "\x9f") else "_" for c in name)
    name = name.encode()[-_LONGEST_NAME:].decode(errors="ignore")
    return name if name.strip(". ") else "upload"
