"""The two themes. Hues are Okabe and Ito's, which stay apart for colour-blind readers."""

from dataclasses import dataclass
from functools import lru_cache

from rich.style import Style
from textual.color import Color
from textual.theme import Theme


@dataclass(frozen=True)
class Palette:
    name: str
    dark: bool
    background: str
    cell: str
    rule: str
    text: str
    muted: str
    x: str
    o: str
    good: str
    bad: str
    accent: str
    heat: tuple[str, str]  # the middle and the top of the ramp; lightness changes all the way

    @property
    def series(self) -> tuple[str, ...]:
        return self.x, self.o, self.good, self.bad, self.accent, self.text, self.muted, self.heat[1]

    def stone(self, side: str) -> str:
        return self.x if side == "X" else self.o

    def ramp(self, share: float) -> str:
        middle, top = self.heat
        return (
            blend(self.cell, middle, 2 * share)
            if share < 0.5
            else blend(middle, top, 2 * share - 1)
        )

    def signed(self, value: float) -> str:
        return blend(self.cell, self.good if value > 0 else self.bad, 0.85 * abs(value))

    def theme(self) -> Theme:
        return Theme(
            self.name,
            primary=self.x,
            secondary=self.o,
            accent=self.accent,
            success=self.good,
            error=self.bad,
            warning=self.o,
            foreground=self.text,
            background=self.background,
            surface=self.cell,
            panel=self.cell,
            dark=self.dark,
            variables={
                "border-blurred": self.rule,
                "text-muted": self.muted,
                "footer-key-foreground": self.accent,
                "block-cursor-foreground": self.background,
            },
        )


# fmt: off
DARK = Palette("tttac-dark", True, "#11151c", "#1e2530", "#566173", "#e6eaf0", "#94a0b2",
               "#56b4e9", "#f0a830", "#2fc7a5", "#f0703c", "#d9a0d0", ("#1f7a80", "#c8ea7a"))
LIGHT = Palette("tttac-light", False, "#fbfaf7", "#e9e7e1", "#8f8d88", "#1d232b", "#5a626e",
                "#0068a8", "#a85c00", "#007f6d", "#c2410c", "#93407f", ("#7cc7b8", "#14566b"))
# fmt: on


def blend(start: str, end: str, share: float) -> str:
    return _blend(start, end, round(min(max(share, 0), 1) * 32))


@lru_cache(maxsize=1024)
def _blend(start: str, end: str, thirty_seconds: int) -> str:
    return Color.parse(start).blend(Color.parse(end), thirty_seconds / 32).hex


@lru_cache(maxsize=1024)
def legible_on(background: str) -> str:
    return "#0b0e12" if Color.parse(background).brightness > 0.52 else "#f7f9fc"


@lru_cache(maxsize=4096)
def ink(colour: str | None = None, on: str | None = None, bold: bool = False) -> Style:
    return Style(color=colour, bgcolor=on, bold=bold or None)
