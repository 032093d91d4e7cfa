"""The colours of the app and of notebooks, in a dark and a light theme.

The hues are Okabe and Ito's, which suit colour-blind readers.
"""

from dataclasses import dataclass
from functools import lru_cache

# A board of stones looks the same in both themes. Its wood is of a middle lightness, so black and
# white stones are the strongest contrasts on it, also on 16 colours and under NO_COLOR.
WOOD = "#b5843f"
GRID_LINE = "#7a5c38"
BLACK_STONE = "#0a0a0c"
WHITE_STONE = "#ffffff"
GOOD_ON_WOOD = "#2cc9a8"
BAD_ON_WOOD = "#9c3524"
LAST_MOVE = "#e8402f"
WINNING_LINE = "#1c9c4c"
CURSOR = "#1440c8"

_BLEND_STEPS = 32


@dataclass(frozen=True)
class Colours:
    name: str
    dark: bool
    background: str
    cell: str
    rule: str  # borders, axes and other thin lines
    text: str
    muted: str
    x: str
    o: str
    good: str
    bad: str
    accent: str
    heat: tuple[str, str]  # the middle and the top of the heatmap's colour scale

    @property
    def series(self) -> tuple[str, ...]:
        """The colours of the lines of a chart."""
        return self.x, self.o, self.good, self.bad, self.accent, self.text, self.muted, self.heat[1]

    def stone(self, side: str) -> str:
        """Return the colour in which X or O is written."""
        return self.x if side == "X" else self.o

    def ramp(self, share: float) -> str:
        """Return the heatmap's colour for a number from 0 to 1."""
        middle, top = self.heat
        if share < 0.5:
            return blend(self.cell, middle, 2 * share)
        return blend(middle, top, 2 * share - 1)

    def signed(self, value: float) -> str:
        """Return the heatmap's colour for a number from −1 to +1."""
        colour = self.good if value > 0 else self.bad
        return blend(self.cell, colour, 0.85 * abs(value))


DARK = Colours(
    name="tttac-dark",
    dark=True,
    background="#11151c",
    cell="#1e2530",
    rule="#566173",
    text="#e6eaf0",
    muted="#94a0b2",
    x="#56b4e9",
    o="#f0a830",
    good="#2fc7a5",
    bad="#f0703c",
    accent="#d9a0d0",
    heat=("#1f7a80", "#c8ea7a"),
)
LIGHT = Colours(
    name="tttac-light",
    dark=False,
    background="#fbfaf7",
    cell="#e9e7e1",
    rule="#8f8d88",
    text="#1d232b",
    muted="#5a626e",
    x="#0068a8",
    o="#a85c00",
    good="#007f6d",
    bad="#c2410c",
    accent="#93407f",
    heat=("#7cc7b8", "#14566b"),
)


def blend(start: str, end: str, share: float) -> str:
    """Mix two colours. The share is rounded, so that the few results can be cached."""
    share = min(max(share, 0), 1)
    return _blend(start, end, round(share * _BLEND_STEPS))


@lru_cache(maxsize=1024)
def _blend(start: str, end: str, steps: int) -> str:
    share = steps / _BLEND_STEPS
    pairs = zip(_channels(start), _channels(end), strict=True)
    mixed = bytes(int(first + (last - first) * share) for first, last in pairs)
    return f"#{mixed.hex().upper()}"


@lru_cache(maxsize=1024)
def legible_on(background: str) -> str:
    """Return black or white, whichever is easier to read on a background."""
    red, green, blue = _channels(background)
    brightness = (0.299 * red + 0.587 * green + 0.114 * blue) / 255
    return "#0b0e12" if brightness > 0.52 else "#f7f9fc"


def _channels(colour: str) -> bytes:
    """Return the red, green and blue of a colour such as #56b4e9."""
    return bytes.fromhex(colour.removeprefix("#"))
