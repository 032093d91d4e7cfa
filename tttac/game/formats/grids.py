"""Reading a board in the forms that people write: ruled grids, separated values, and lists.

The text is first split into the text of each cell. Each cell then becomes `X`, `O` or `.`.
A ruler is a line such as `---+---+---` between two rows, and a pipe is the character `|`.
"""

import math
import re
from collections.abc import Sequence

from tttac.game.board import COLUMN_LETTERS, SIDES
from tttac.support.errors import UserError, quoted

MAX_POSITION_LENGTH = 10_000
_MIN_SIDE = SIDES[0]
_CLASSIC_CELLS = 9
_QUOTES = "'\"`"

_MARK_SYNONYMS = str.maketrans(
    dict.fromkeys("-_–—·•*B□⬜", ".") | dict.fromkeys("×✕✖✗❌●", "X") | dict.fromkeys("○◯⭕", "O")
)
_FREE_WORDS = {"", "NONE", "NULL", "NAN", "EMPTY"}
_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("│┃║", "|")
    | dict.fromkeys("‘’“”", "'")
    | dict.fromkeys("\ufeff\u200b\ufe0f", "")  # These characters are invisible.
    | {"−": "-", "\xa0": " ", "…": "...", ";": ","}
)

_STANDARD_NOTATION = re.compile(r"[XO./]+")
_RULER = re.compile(r"[-_=+:|`\s\u2500-\u257f]+")  # The range is the box-drawing characters.
_ONLY_IN_RULERS = re.compile(r"[=+:`\u2500-\u257f]")
_RULER_CROSSING = re.compile(r"[^-_=:─━═\s]")
_IN_BRACKETS = re.compile(r"\[([^\[\]]*)\]")
_IN_PARENTHESES = re.compile(r"\(([^()]*)\)")
_LIST_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,]+)""")
_NUMBER = re.compile(r"([-+]?[0-9])(?:\.0*(?:E\+0+)?)?")  # such as 1, -1.0 or 1.0E+00
_LEADING_NUMBER = re.compile(r"\s*([0-9]{1,2})\b")
_ROW_LABEL = re.compile(r"^\s*[0-9]{1,2}\b:?|\s[0-9]{1,2}\s*$")
_ONE_CELL = re.compile(r"(?:[0-9]{1,2} *)?.?|-1")  # A row's label may come before the cell.
# In a grid with rows such as `_X_|_O_|___`, the underscores draw the lines between the rows.
_UNDERLINED_GRID = re.compile(r"(?:\s*(?:_[XO_]_\|)+_[XO_]_ *\n){2,}[ XO]*\|[ XO|]*")


def read_rows(text: str) -> list[str]:
    """Return rows of `X`, `O` and `.`. If the text does not show where rows end, return one row."""
    if len(text) > MAX_POSITION_LENGTH:
        raise UserError(f"a position has at most {MAX_POSITION_LENGTH:,} characters")
    if _STANDARD_NOTATION.fullmatch(text):
        return text.strip("/").split("/")

    text = "\n".join(text.upper().splitlines()).translate(_PLAIN_PUNCTUATION)
    lists = _split_lists(text)
    if lists is not None:
        return _to_marks(lists)

    text = _without_outer_quotes(text)
    if _UNDERLINED_GRID.fullmatch(text.rstrip()):
        text = text.replace("_", " ")
    if "/" in text:
        lines = text.replace("\n", "").strip("/").split("/")
        return _to_marks(_split_grid(lines))

    lines = [line for line in text.split("\n") if line]
    rows = _to_marks(_split_grid(lines))
    widths = {len(row) for row in rows}
    if len(widths) == 1:
        return rows
    return ["".join(rows)]  # Lines of different lengths are one long row that was wrapped.


def is_ruler(line: str, grid_has_pipes: bool) -> bool:
    """Whether a line only separates rows. In a grid without pipes, dashes are free cells."""
    line = line.translate(_PLAIN_PUNCTUATION)
    if line.isspace() or not _RULER.fullmatch(line):
        return False
    if _ONLY_IN_RULERS.search(line):
        return True
    if not grid_has_pipes:
        return False
    return "--" in line or "__" in line or ("-" in line and "|" not in line)


def has_pipes(line: str) -> bool:
    """Whether pipes separate the single cells of a line, as in `X | O |`."""
    fields = line.translate(_PLAIN_PUNCTUATION).split("|")
    return len(fields) >= _MIN_SIDE and all(_ONE_CELL.fullmatch(field.strip()) for field in fields)


def is_heading(line: str) -> bool:
    """Whether a line names the columns, as in `a b c` or `1 2 3`."""
    names = _words(line.translate(_PLAIN_PUNCTUATION).lower())
    count = len(names)
    if count < _MIN_SIDE:
        return False
    letters_without_i = COLUMN_LETTERS.replace("i", "") + "u"  # Go boards have no column i.
    return names in (
        list(COLUMN_LETTERS[:count]),
        list(letters_without_i[:count]),
        [str(number) for number in range(count)],
        [str(number) for number in range(1, count + 1)],
    )


def without_label(line: str) -> str:
    """Remove a row's number from either end of its line."""
    return _ROW_LABEL.sub("", line)


def _words(line: str) -> list[str]:
    return line.replace("|", " ").replace(",", " ").split()


def _without_outer_quotes(text: str) -> str:
    stripped = text.strip()
    if not stripped:
        return stripped
    # With commas, the quotes may belong to the first and the last cell instead.
    if stripped[0] in _QUOTES and stripped[-1] == stripped[0] and "," not in stripped:
        return stripped.strip(_QUOTES)
    return text


def _split_lists(text: str) -> list[list[str]] | None:
    """Split a board as Python, JSON, NumPy or torch prints it. Return None if it has no list."""
    innermost_lists = _IN_BRACKETS.findall(text) or _IN_PARENTHESES.findall(text)
    if not innermost_lists:
        return None
    lists = [_list_items(contents) for contents in innermost_lists]

    # In `[X][ ][O]`, each pair of brackets holds one cell.
    if len(lists) > 1 and all(len(items) <= 1 for items in lists) and "," not in text:
        return [_bracketed_cells(line) for line in text.split("\n") if "[" in line]
    # In `['XO.', '.X.', '...']`, each item is a whole row.
    if len(lists) == 1 and lists[0] and all(_is_whole_row(item) for item in lists[0]):
        return _split_grid(lists[0])
    return lists


def _list_items(contents: str) -> list[str]:
    return [
        single_quoted or double_quoted or unquoted
        for single_quoted, double_quoted, unquoted in _LIST_ITEM.findall(contents)
    ]


def _bracketed_cells(line: str) -> list[str]:
    return [cell.strip("'\"") for cell in _IN_BRACKETS.findall(line)]


def _is_whole_row(item: str) -> bool:
    return len(item) >= _MIN_SIDE and not _NUMBER.fullmatch(item) and item not in _FREE_WORDS


def _split_grid(lines: list[str]) -> list[list[str]]:
    """Return the text of each cell in each row, without any rulers, frame or labels."""
    if _spaces_are_cells(lines):
        return [list(line) for line in lines]

    lines = [line for line in lines if line.strip(" ")]
    rulers = []
    if len(lines) > 1:
        grid_has_pipes = any(has_pipes(line) for line in lines)
        rulers = [line for line in lines if is_ruler(line, grid_has_pipes)]
        lines = [line for line in lines if not is_ruler(line, grid_has_pipes)]
        lines = _without_labels(lines)

    rows = _split_at_pipes(lines, rulers)
    if rows is None:
        rows = [_split_line(line, is_only_line=len(lines) == 1) for line in lines]

    # If free cells have a mark of their own, an empty field is only a doubled separator.
    if any(cell.translate(_MARK_SYNONYMS) == "." for cell in _flatten(rows)):
        return [[cell for cell in row if cell] for row in rows]
    return rows


def _flatten(rows: list[list[str]]) -> list[str]:
    return [cell for row in rows for cell in row]


def _is_single_cell(field: str) -> bool:
    return len(field) <= 1 or _NUMBER.fullmatch(field) is not None


def _square_width(line_count: int) -> int:
    """Return the number of cells in each line of a square board. A single line is a whole 3×3."""
    return line_count if line_count > 1 else _CLASSIC_CELLS


def _spaces_are_cells(lines: list[str]) -> bool:
    """Spaces are free cells only if nothing else marks those, and the board is then square."""
    characters = set("".join(lines))
    is_square = all(len(line) == _square_width(len(lines)) for line in lines)
    return is_square and " " in characters and characters <= set("XO ")


def _without_labels(lines: list[str]) -> list[str]:
    """Remove a heading of column names, and the number beside each row."""
    body = [line for line in lines if not is_heading(line)]
    body_text = "".join(body)
    cells_are_numbers = not re.search("[XO._]", body_text) or re.search(r"[0-9]\.", body_text)
    if cells_are_numbers:
        return lines

    matches = [_LEADING_NUMBER.match(line) for line in body]
    labels = sorted(int(match[1]) for match in matches if match)
    from_zero = list(range(len(body)))
    from_one = list(range(1, len(body) + 1))
    if len(body) >= _MIN_SIDE and labels in (from_zero, from_one):
        return [without_label(line) for line in body]
    # Without row labels, `1 2 3` may be a row of free cells. Only a heading of letters goes.
    return [line for line in lines if not (is_heading(line) and "A" in line)]


def _split_at_pipes(lines: list[str], rulers: list[str]) -> list[list[str]] | None:
    """Return the cells of each row, or None unless pipes separate all of them."""
    if not lines or not all(has_pipes(line) for line in lines):
        return None
    rows = [[field.strip() for field in line.split("|")] for line in lines]
    if _has_frame(rows, rulers):
        rows = [row[1:-1] for row in rows]
    if all(_is_single_cell(field) for field in _flatten(rows)):
        return rows
    return None


def _has_frame(rows: list[list[str]], rulers: list[str]) -> bool:
    """Whether the outermost pipes are a frame. If they are not, there are cells outside them."""
    if any(row[0] or row[-1] for row in rows):
        return False
    field_count = len(rows[0])
    if rulers:
        # A ruler has one crossing, such as `+`, between each two cells.
        crossings = _RULER_CROSSING.findall(rulers[0].strip()[1:-1])
        if crossings:
            return len(crossings) + 1 < field_count
    return field_count != _square_width(len(rows)) and field_count - 2 >= _MIN_SIDE


def _split_line(line: str, is_only_line: bool) -> list[str]:
    """Split a line at commas or tabs, or between numbers, or else into single characters."""
    for separator in (",", "\t"):
        fields = [field.strip().strip("'\"").strip() for field in line.split(separator)]
        if len(fields) >= _MIN_SIDE and all(_is_single_cell(field) for field in fields):
            # A whole square board on one line may end with an extra separator.
            count = len(fields) - 1
            is_square_without_last = count >= _CLASSIC_CELLS and math.sqrt(count).is_integer()
            if is_only_line and is_square_without_last and not fields[-1]:
                return fields[:-1]
            return fields
    words = _words(line)
    if len(words) >= _MIN_SIDE and all(_NUMBER.fullmatch(word) for word in words):
        return words
    return list("".join(words))


def _to_marks(rows: list[list[str]]) -> list[str]:
    """Turn each cell's text into `X`, `O` or `.`. What a digit means depends on the other cells."""
    rows = [[cell.strip() for cell in row] for row in rows]
    cells = _flatten(rows)
    # Many programs show a free cell of a 3×3 board as the key that plays it.
    if len(cells) == _CLASSIC_CELLS and any(cell in ("X", "O", "5") for cell in cells):
        cells = ["." if cell == str(key) else cell for key, cell in enumerate(cells, 1)]

    mark_of = _marks_of_numbers(cells) or _marks_of_letters(cells)
    for cell in cells:
        if mark_of[cell] not in ("X", "O", "."):
            raise UserError(f"{quoted(cell)} is not a cell: use X, O, and . for a free one")

    marks = "".join(mark_of[cell] for cell in cells)
    marked_rows = []
    start = 0
    for row in rows:
        marked_rows.append(marks[start : start + len(row)])
        start += len(row)
    return marked_rows


def _marks_of_letters(cells: list[str]) -> dict[str, str]:
    """Return the mark for each cell's text. `0` is O if free cells have another mark."""
    mark_of = {
        cell: "." if cell in _FREE_WORDS else cell.translate(_MARK_SYNONYMS) for cell in set(cells)
    }
    if "0" in mark_of:
        has_free_mark = "." in mark_of.values()
        if has_free_mark and "O" in mark_of.values():
            raise UserError("0 could be O or a free cell here: use O and .")
        mark_of["0"] = "O" if has_free_mark else "."
    return mark_of


def _marks_of_numbers(cells: list[str]) -> dict[str, str] | None:
    """Return the mark for each cell's text, or None unless every cell is a number.

    0 is a free cell, 1 is X, and 2 or −1 is O. If there are more −1 than 1, the board is seen
    from O's side, and so −1 is X.
    """
    number_of = {}
    for cell in set(cells):
        match = _NUMBER.fullmatch(cell)
        if match is None:
            return None
        number_of[cell] = int(match[1])

    numbers = set(number_of.values())
    if not (numbers <= {0, 1, 2} or numbers <= {0, 1, -1}):
        raise UserError("as numbers, cells are 0 for free, 1 for X, and −1 or 2 for O")
    mark_of_number = {0: ".", 1: "X", 2: "O", -1: "O"}
    if sum(number_of[cell] for cell in cells) < 0:
        mark_of_number = {0: ".", -1: "X", 1: "O"}
    return {cell: mark_of_number[number] for cell, number in number_of.items()}


def as_text(written: object, what: str = "a position") -> str:
    """Return a string unchanged, and a list, tuple, array or tensor as Python prints a list."""
    if isinstance(written, str):
        return written
    items = to_lists(written)
    if not isinstance(items, list):
        raise UserError(f"{what} is text, a list or an array, not {type(written).__name__}")
    return repr(items)


def to_lists(value: object, depth: int = 4) -> object:
    """Convert arrays, tensors and tuples to plain lists, down to `depth` levels of nesting."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if depth > 0 and isinstance(value, Sequence) and not isinstance(value, str | bytes):
        return [to_lists(item, depth - 1) for item in value]
    return value
