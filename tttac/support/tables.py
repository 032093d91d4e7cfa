"""Figures as text: short counts, and plain aligned tables.

A rich Table would take a second for a thousand rows.
"""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len


def short_count(count: float) -> str:
    """In four characters or so: 950, 12k, 3.4M."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= 0.9995 * size:
            return f"{count / size:.{int(count < 9.95 * size)}f}{suffix}"
    return f"{count:.{3 if count >= 99.5 else 2}g}"


def percent(share: float, digits: int = 2) -> str:
    """Never rounded to 0% or 100% unless it is exactly that."""
    step = 10 ** -(digits + 2)
    if 0 < share < step:
        return f"<{step:.{digits}%}"
    return f">{1 - step:.{digits}%}" if 1 - step < share < 1 else f"{share:.{digits}%}"


def csv_text(text: str) -> str:
    """A user's text for a CSV cell, which a spreadsheet must not take for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def aligned(rows: Iterable[Sequence[object]], text_columns: int = 1) -> list[str]:
    """A line for each row. Columns after the first `text_columns` go to the right."""
    cells = [[(str(cell), cell_len(str(cell))) for cell in row] for row in rows]
    widths = [max(width for _, width in column) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            text + " " * (full - width) if index < text_columns else " " * (full - width) + text
            for index, ((text, width), full) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]
