"""The colours of `tttac.support.colours` as Textual's themes and Rich's styles."""

from dataclasses import asdict
from functools import lru_cache

from rich.style import Style
from textual.dom import DOMNode
from textual.theme import Theme

from tttac.support import colours


class Palette(colours.Colours):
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


DARK = Palette(**asdict(colours.DARK))
LIGHT = Palette(**asdict(colours.LIGHT))


@lru_cache(maxsize=4096)
def ink(colour: str | None = None, on: str | None = None, bold: bool = False) -> Style:
    """Return the style of text in a colour, on a background."""
    return Style(color=colour, bgcolor=on, bold=bold or None)


def palette_of(node: DOMNode) -> Palette:
    return DARK if node.app.current_theme.dark else LIGHT
