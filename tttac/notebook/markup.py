"""The parts of which every picture is made: a card, tables, bars and SVG elements.

Every function here escapes the text that it is given, unless that text is `Html`.
"""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence

from tttac.support.colours import DARK, LIGHT, Colours, legible_on
from tttac.support.errors import printable


class Html(str):
    """Markup that was made here. Any other string is text."""


def themed(colour_of: Callable[[Colours], str]) -> str:
    """Return a CSS colour that follows the notebook's theme."""
    return f"light-dark({colour_of(LIGHT)},{colour_of(DARK)})"


BACKGROUND = themed(lambda colours: colours.background)
CELL = themed(lambda colours: colours.cell)
RULE = themed(lambda colours: colours.rule)
TEXT = themed(lambda colours: colours.text)
MUTED = themed(lambda colours: colours.muted)
X = themed(lambda colours: colours.x)
O = themed(lambda colours: colours.o)  # noqa: E741
GOOD = themed(lambda colours: colours.good)
BAD = themed(lambda colours: colours.bad)
ACCENT = themed(lambda colours: colours.accent)
SERIES = [f"light-dark({a},{b})" for a, b in zip(LIGHT.series, DARK.series, strict=True)]

# A card has its own background, so it is legible even in a dark theme that is not listed here.
# Jupyter styles every table and paragraph, and only a more specific selector overrides that.
_CARD = "div.tttac.tttac.tttac"
_STYLE = f"""
{_CARD}{{color-scheme:light;background:{BACKGROUND};color:{TEXT};border:1px solid {CELL};
border-radius:10px;padding:12px 16px;margin:2px 0;width:fit-content;max-width:100%;
box-sizing:border-box;overflow-x:auto;font:13px/1.5 system-ui,sans-serif;display:grid;gap:8px}}
:is([data-jp-theme-light=false],html[theme=dark],.vscode-dark) {_CARD}{{color-scheme:dark}}
{_CARD} .heading{{font-size:15px;font-weight:600}}
{_CARD} .note{{color:{MUTED};max-width:52em}}
{_CARD} .row{{display:flex;flex-wrap:wrap;gap:10px 24px;align-items:flex-start}}
{_CARD} .column{{display:grid;gap:6px}}
{_CARD} .prose{{white-space:pre-wrap;max-width:52em;overflow-wrap:anywhere}}
{_CARD} .code{{white-space:pre;font:12px/1.4 ui-monospace,Menlo,Consolas,monospace}}
{_CARD} svg[role]{{display:block;max-width:100%;height:auto}}
{_CARD} .picture{{display:block!important}}
{_CARD} .untrusted{{display:none}}
{_CARD} summary{{cursor:pointer}}
{_CARD} table{{border-collapse:collapse;table-layout:auto;margin:0;width:fit-content;color:inherit;
font:inherit;font-variant-numeric:tabular-nums}}
{_CARD} :is(thead,tr){{background:none;border:none}}
{_CARD} :is(td,th){{padding:3px 8px;text-align:left;vertical-align:top;max-width:none;
border:none;border-bottom:1px solid {CELL}}}
{_CARD} tr:last-child td{{border:none}}
{_CARD} th{{color:{MUTED};font-weight:500;vertical-align:bottom}}
{_CARD} .number{{text-align:right;white-space:nowrap}}
""".replace("\n", "")


def escaped(content: object) -> str:
    if isinstance(content, Html):
        return content
    return html.escape("\n".join(printable(line) for line in str(content).split("\n")))


def tag(name: str, *children: object, **attributes: object) -> Html:
    """Return an element. Write `class_` for class, and `text_anchor` for text-anchor."""
    written = ""
    for key, value in attributes.items():
        text = f"{value:.1f}" if isinstance(value, float) else escaped(str(value))
        written += f' {key.rstrip("_").replace("_", "-")}="{text}"'
    return Html(f"<{name}{written}>{joined(children)}</{name}>")


def joined(parts: Iterable[object]) -> Html:
    return Html("".join(map(escaped, parts)))


def card(*parts: object) -> Html:
    """Return a whole output. The two classes keep MathJax from reading $…$ in a user's text."""
    style = tag("style", Html(_STYLE))
    return joined([style, tag("div", *parts, class_="tttac tex2jax_ignore mathjax_ignore")])


def heading(*parts: object) -> Html:
    return tag("div", *parts, class_="heading")


def note(*parts: object) -> Html:
    return tag("div", *parts, class_="note")


def prose(*parts: object) -> Html:
    return tag("div", *parts, class_="prose")


def row(*parts: object) -> Html:
    """Put parts side by side. They wrap in a narrow window."""
    return tag("div", *parts, class_="row")


def column(*parts: object) -> Html:
    return tag("div", *parts, class_="column")


def coloured(text: str, colour: str) -> Html:
    return tag("span", text, style=f"color:{colour};font-weight:600;white-space:nowrap")


def number(text: str) -> Html:
    """Return a table's cell that is aligned to the right."""
    return tag("td", text, class_="number")


def score_cell(text: str, score: float, tooltip: str = "") -> Html:
    """Return a table's cell in the colour of a score from 0 to 1."""

    def background(colours: Colours) -> str:
        return colours.signed(0.55 * (2 * score - 1))

    foreground = themed(lambda colours: legible_on(background(colours)))
    style = f"background:{themed(background)};color:{foreground}"
    return tag("td", text, class_="number", style=style, title=tooltip)


def table(headings: Sequence[object], rows: Sequence[Sequence[object]]) -> Html:
    """A heading is aligned like the first cell below it."""
    lines = []
    if headings and rows:
        cells = []
        for text, below in zip(headings, rows[0], strict=True):
            is_number = isinstance(below, Html) and below.startswith('<td class="number"')
            cells.append(tag("th", text, class_="number" if is_number else ""))
        lines.append(tag("tr", *cells))
    for contents in rows:
        lines.append(tag("tr", *map(_as_cell, contents)))
    return tag("table", *lines)


def table_of(rows: Sequence[Mapping[str, object]]) -> Html:
    """Each row maps the headings to its cells."""
    return table(list(rows[0]), [list(cells.values()) for cells in rows])


def _as_cell(content: object) -> Html:
    if isinstance(content, Html) and content.startswith("<td"):
        return content
    return tag("td", content)


def bar(share: float) -> Html:
    """Return a progress bar."""
    filled = tag("div", style=f"width:{min(share, 1):.1%};height:6px;background:{X}")
    return tag("div", filled, style=f"min-width:320px;background:{CELL};border-radius:3px")


def svg(width: int, height: int, description: str, *parts: object) -> Html:
    """`description` is for a screen reader, and for a notebook that is not trusted.

    There Jupyter removes our style sheet and the SVG's elements, but would show their texts run
    together. So a picture is hidden until the style sheet shows it.
    """
    size = {"width": width, "height": height, "viewBox": f"0 0 {width} {height}"}
    picture = tag("svg", *parts, **size, role="img", aria_label=description)
    hidden = tag("div", picture, class_="picture", style="display:none")
    placeholder = tag("div", f"[{description}: trust this notebook to see it]", class_="untrusted")
    return joined([hidden, placeholder])


def label(
    x: float, y: float, text: str, colour: str = MUTED, size: float = 11, anchor: str = "middle"
) -> Html:
    """Return SVG text that is centred on the height `y`."""
    style = f"fill:{colour};font-size:{size:.0f}px"
    return tag("text", text, x=x, y=y + 0.35 * size, text_anchor=anchor, style=style)


def stroke(path: str, colour: str, width: float = 1) -> Html:
    style = f"fill:none;stroke:{colour};stroke-width:{width:g}"
    return tag("path", d=path, style=style, stroke_linecap="round", stroke_linejoin="round")


def disc(x: float, y: float, radius: float, colour: str) -> Html:
    return tag("circle", cx=x, cy=y, r=radius, style=f"fill:{colour}")


def ring(x: float, y: float, radius: float, colour: str, width: float) -> Html:
    style = f"fill:none;stroke:{colour};stroke-width:{width:g}"
    return tag("circle", cx=x, cy=y, r=radius, style=style)
