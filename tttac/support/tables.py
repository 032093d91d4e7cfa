"""Figures as text: short counts, and plain aligned tables.

A rich Table would take a second for a thousand rows.
"""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len


def short_count(count: float) -> str:
    """A count in about four characters, such as 950, 12k or 3.4M."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= 0.9995 * size:
            decimals = 1 if count < 9.95 * size else 0
            return f"{count / size:.{decimals}f}{suffix}"
    digits = 3 if count >= 99.5 else 2
    return f"{count:.{digits}g}"


def percent(share: float, digits: int = 2) -> str:
    """A percentage that is shown as 0% or 100% only if it is exactly that."""
    step = 10 ** -(digits + 2)
    if 0 < share < step:
        return f"<{step:.{digits}%}"
    if 1 - step < share < 1:
        return f">{1 - step:.{digits}%}"
    return f"{share:.{digits}%}"


def short_list(names: Sequence[str], most: int = 20) -> str:
    """The first names with commas between them, and the number of the others."""
    text = ", ".join(names[:most])
    if len(names) > most:
        text += f", and {len(names) - most:,} more"
    return text


def csv_text(text: str) -> str:
    """A user's text for a CSV cell, which a spreadsheet must not take for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def aligned(rows: Iterable[Sequence[object]], text_columns: int = 1, gap: int = 2) -> list[str]:
    """A line for each row. Columns after the first `text_columns` are aligned to the right."""
    texts = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    lines = []
    for row in texts:
        cells = []
        for index, text in enumerate(row):
            padding = " " * (widths[index] - cell_len(text))
            cells.append(text + padding if index < text_columns else padding + text)
        lines.append((" " * gap).join(cells).rstrip())
    return lines
