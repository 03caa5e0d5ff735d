"""A `map.grid` as a PNG. It is given that message alone, so no pixel can show more than the reader was sent.

The picture has a palette, which is several times quicker to compress than full colour.
"""

import io
from functools import cache

import numpy
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from tablestage.proto import messages as m
from tablestage.runtime.kernel.boards import STEPS

COLOURS = {
    "night": "#0e1219", "floor": "#4a4338", "seam": "#3b362e", "wall": "#8d8778", "mortar": "#6f6a5e",
    "dim floor": "#232a36", "dim seam": "#1c222c", "dim wall": "#3f4a5c", "dim mortar": "#333c4b",
    "own": "#e9b35c", "ally": "#86c5d8", "foe": "#f09a86", "bystander": "#c9a9f0", "out": "#77706a", "ring": "#ece6d8",
}  # fmt: skip
_INK = {name: index for index, name in enumerate(COLOURS)}
_PALETTE = [part for colour in COLOURS.values() for part in ImageColor.getrgb(colour)]
_SQUARES = " .#o"
_SIDE, _SMALLEST, _LARGEST = 840, 14, 56  # Pixels: of the picture, and of a square.
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth".split()  # noqa: SIM905


def square_size(grid: m.MapGrid) -> int:
    return max(_SMALLEST, min(_LARGEST, _SIDE // max(len(grid.rows), len(grid.rows[0]))))


def png_of(grid: m.MapGrid) -> bytes:
    size = square_size(grid)
    kinds = _indices(grid.rows, _SQUARES) + len(_SQUARES) * _indices(grid.sight, " *")
    pixels = _tiles(size)[kinds].swapaxes(1, 2).reshape(len(kinds) * size, -1)
    picture = Image.fromarray(pixels)
    picture.putpalette(_PALETTE)
    pen = ImageDraw.Draw(picture)
    for token in sorted(grid.tokens, key=lambda each: each.status != "dead"):
        _draw(pen, token, (token.x - grid.left + 0.5) * size, (token.y - grid.top + 0.5) * size, size)
    picture.save(written := io.BytesIO(), "PNG", compress_level=1, bits=8)
    return written.getvalue()


def _indices(rows: list[str], marks: str) -> NDArray[numpy.uint8]:
    numbered = "".join(rows).encode().translate(bytes.maketrans(marks.encode(), bytes(range(len(marks)))))
    return numpy.frombuffer(numbered, numpy.uint8).reshape(len(rows), -1)


@cache
def _tiles(size: int) -> NDArray[numpy.uint8]:
    """Each kind of square as it is remembered, then each as it is seen."""
    tiles, edge = [], size - 1
    for dim, square in ((dim, square) for dim in ("dim ", "") for square in _SQUARES):
        pen = ImageDraw.Draw(tile := Image.new("L", (size, size), _INK["night"]))
        face, line = (_INK[dim + name] for name in (("wall", "mortar") if square == "#" else ("floor", "seam")))
        if square != " ":
            pen.rectangle((0, 0, edge, edge), face, line)
        if square == "o":
            pen.circle((edge / 2, edge / 2), size * 0.42, _INK[f"{dim}wall"], _INK[f"{dim}mortar"], size // 12)
        tiles.append(numpy.asarray(tile))
    return numpy.array(tiles)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * 0.42)


def _draw(pen: ImageDraw.ImageDraw, token: m.MapToken, x: float, y: float, size: int) -> None:
    """A foe is square, so that colour is never all that tells."""
    ink, radius = _INK["out" if token.status != "able" else "own" if token.own else token.side], size * 0.36
    if token.status == "dead":
        for lean in (-0.7, 0.7):
            pen.line((x - radius * 0.7, y - radius * lean, x + radius * 0.7, y + radius * lean), ink, size // 8)
        return
    dx, dy = (part * size / (1.414 if all(STEPS[token.facing]) else 1) for part in STEPS[token.facing])
    tip = 0.58 if all(STEPS[token.facing]) else 0.5
    pen.polygon(
        [(x + dx * tip, y + dy * tip), (x - dy * 0.3, y + dx * 0.3), (x + dy * 0.3, y - dx * 0.3)], _INK["ring"]
    )
    ring = _INK["ring" if token.current else "night"]
    corner = radius * (0.35 if token.side == "foe" else 1)
    pen.rounded_rectangle((x - radius, y - radius, x + radius, y + radius), corner, ink, ring, max(1, size // 18))
    pen.text((x, y), _initials(token.name), _INK["night"], _font(size), anchor="mm")


def _initials(name: str) -> str:
    """ "W2" for the second wolf. The built-in font has only Latin letters."""
    first, *others = name.split()
    numbered = others and first.lower() in _ORDINALS
    letters = f"{others[-1][0].upper()}{_ORDINALS.index(first.lower()) + 1}" if numbered else name[:2]
    return letters if letters.isascii() else ""
