"""Plain aligned tables. A rich Table would take a second for a thousand rows."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len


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
