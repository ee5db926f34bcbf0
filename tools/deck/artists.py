"""Four artists' emoji, fetched from npm, and posed alike."""

import io
import json
import re
import subprocess
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import platformdirs
import resvg_py
from numpy.typing import NDArray
from PIL import Image, ImageOps

PACKAGES = {
    "openmoji": "openmoji@17.0.0",
    "noto": "@iconify-json/noto@1.2.9",
    "fluent": "@iconify-json/fluent-emoji-flat@1.2.6",
    "twemoji": "@iconify-json/twemoji@1.2.5",
}
V0_ARTISTS = ("openmoji", "noto", "fluent")
DOWNLOADS = platformdirs.user_cache_path("paleogym") / "emoji"
# Things of these kinds have no upright, and the artists lay them at different angles.
KINDS_THAT_TURN = ("tool", "food", "play")
PIXELS = 128
# A thing is turned only if that adds this much to its overlap with the speaker's picture.
TURN_GAIN = 0.15


@dataclass(frozen=True)
class Artwork:
    artist: str
    # RGBA, cropped and centred so that its longer side fills PIXELS.
    image: Image.Image


class Artists:
    """Emoji by their Iconify names, such as "two-hump-camel". Missing packages are fetched into `folder`."""

    def __init__(self, folder: Path) -> None:
        self._packages = {artist: _fetch(package, folder) for artist, package in PACKAGES.items()}
        self._icons = {
            artist: json.loads(self._text(artist, "icons.json")) for artist in PACKAGES if artist != "openmoji"
        }
        self._codes = {
            re.sub("[^a-z0-9]+", "-", entry["annotation"].lower().replace("\u2019", "")).strip("-"): entry["hexcode"]
            for entry in json.loads(self._text("openmoji", "data/openmoji.json"))
        }

    def strokes_svg(self, emoji: str) -> str:
        return self._text("openmoji", f"black/svg/{self._codes[emoji]}.svg")

    def views(self, emoji: str, first: str, may_turn: bool, artists: Iterable[str] = V0_ARTISTS) -> list[Artwork]:
        """The picture by `first`, then those of the other artists posed like it, the more alike first."""
        model = self._render(first, emoji)
        others = [
            Artwork(artist, _pose(self._render(artist, emoji), model, may_turn))
            for artist in artists
            if artist != first
        ]
        return [Artwork(first, model), *sorted(others, key=lambda other: -_overlap(other.image, model))]

    def _text(self, artist: str, file: str) -> str:
        return (self._packages[artist] / file).read_text(encoding="utf-8")

    def _render(self, artist: str, emoji: str) -> Image.Image:
        if artist == "openmoji":
            svg = self._text(artist, f"color/svg/{self._codes[emoji]}.svg")
        else:
            icons = self._icons[artist]
            icon = icons | icons["icons"][emoji]
            svg = (
                '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
                f'viewBox="0 0 {icon["width"]} {icon["height"]}">{icon["body"]}</svg>'
            )
        return render(svg)


def render(svg: str) -> Image.Image:
    png = resvg_py.svg_to_bytes(svg_string=svg, width=192, height=192, skip_system_fonts=True)
    return _fill_frame(Image.open(io.BytesIO(bytes(png))).convert("RGBA"))


def silhouette(image: Image.Image) -> NDArray[np.bool_]:
    return np.asarray(image.getchannel("A")) > 127


def _fetch(package: str, folder: Path) -> Path:
    name = package.removeprefix("@").replace("/", "-").replace("@", "-")
    if not (folder / name).exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with tarfile.open(folder / f"{name}.tgz") as archive:
            archive.extractall(folder, filter="data")
        (folder / "package").rename(folder / name)
    return folder / name


def _fill_frame(image: Image.Image) -> Image.Image:
    cropped = image.crop(Image.fromarray(silhouette(image)).getbbox())
    return ImageOps.pad(cropped, (PIXELS, PIXELS), Image.Resampling.BILINEAR)


def _overlap(one: Image.Image, other: Image.Image) -> float:
    first, second = silhouette(one), silhouette(other)
    return float((first & second).sum() / (first | second).sum())


def _pose(image: Image.Image, model: Image.Image, may_turn: bool) -> Image.Image:
    facings = [image, ImageOps.mirror(image)]
    upright = max(facings, key=lambda pose: _overlap(pose, model))
    if not may_turn or _overlap(upright, model) > 0.6:
        return upright
    turns = (
        _fill_frame(facing.rotate(angle, Image.Resampling.BILINEAR, expand=True))
        for facing in facings
        for angle in range(15, 360, 15)
    )
    turned = max(turns, key=lambda pose: _overlap(pose, model))
    return turned if _overlap(turned, model) > _overlap(upright, model) + TURN_GAIN else upright
