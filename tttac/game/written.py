"""A board as people write it (ruled, with commas, as a list), read as rows of X, O and `.`."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

from tttac.errors import UserError, quoted
from tttac.game.board import COLUMN_LETTERS, SIDES

LONGEST_TEXT = 10_000
_PLAIN = re.compile(r"[XO./]+")
_SPELLINGS = str.maketrans(
    dict.fromkeys("-_–—·•*B□⬜", ".") | dict.fromkeys("×✕✖✗❌●", "X") | dict.fromkeys("○◯⭕", "O")
)
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("│┃║", "|")
    | dict.fromkeys("‘’“”", "'")
    | dict.fromkeys("\ufeff\u200b\ufe0f")
    | {"−": "-", "\xa0": " ", "…": "...", ";": ","}
)
_RULER = re.compile(r"[-_=+:|`\s\u2500-\u257f]+")
_ONLY_IN_RULERS = re.compile(r"[=+:`\u2500-\u257f]")
_INNERMOST = re.compile(r"\[([^\[\]]*)\]"), re.compile(r"\(([^()]*)\)")
_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,]+)""")
_NUMBER = re.compile(r"([-+]?[0-9])(?:\.0*(?:E\+0+)?)?")
_ROW_LABEL = re.compile(r"^\s*[0-9]{1,2}\b:?|\s[0-9]{1,2}\s*$")
_ONE_CELL = re.compile(r"(?:[0-9]{1,2} *)?.?|-1")  # after a row's number, perhaps
_UNDERLINED = re.compile(r"(?:\s*(?:_[XO_]_\|)+_[XO_]_ *\n){2,}[ XO]*\|[ XO|]*")
_FREE_WORDS = {"", "NONE", "NULL", "NAN", "EMPTY"}


def rows_of(text: str) -> list[str]:
    """The rows of X, O and `.`; one long row where the text does not show where they end."""
    if len(text) > LONGEST_TEXT:
        raise UserError(f"a position has at most {LONGEST_TEXT:,} characters")
    if _PLAIN.fullmatch(text):
        return text.strip("/").split("/")
    text = "\n".join(text.upper().splitlines()).translate(_TYPOGRAPHY)
    if (lists := _lists(text)) is not None:
        return _marks(lists)
    if (inner := text.strip())[:1] in "'\"`" and inner[:1] == inner[-1:] and "," not in inner:
        text = inner.strip("'\"`")
    if _UNDERLINED.fullmatch(text.rstrip()):
        text = text.replace("_", " ")
    lines = [line for line in text.split("\n") if line]
    if "/" in text:
        lines = "".join(text.split("\n")).strip("/").split("/")
    rows = _marks(_cells(lines))
    # Lines of uneven length are one row that was wrapped.
    return ["".join(rows)] if "/" not in text and len(set(map(len, rows))) != 1 else rows


def is_ruler(line: str, among_pipes: bool) -> bool:
    """Dashes are free cells, unless they run between rows whose cells have pipes between them."""
    line = line.translate(_TYPOGRAPHY)
    if line.isspace() or not _RULER.fullmatch(line):
        return False
    dashes = among_pipes and ("--" in line or "__" in line or ("|" not in line and "-" in line))
    return dashes or bool(_ONLY_IN_RULERS.search(line))


def has_pipes(line: str) -> bool:
    """Whether pipes part its single cells, as in `X | O |`."""
    fields = line.translate(_TYPOGRAPHY).split("|")
    return len(fields) > 2 and all(_ONE_CELL.fullmatch(field.strip()) for field in fields)


def is_heading(line: str) -> bool:
    """Whether it names the columns: `a b c` or `1 2 3`."""
    names = line.translate(_TYPOGRAPHY).lower().replace("|", " ").replace(",", " ").split()
    numbers = [str(number) for number in range(len(names) + 1)]
    without_i = COLUMN_LETTERS.replace("i", "") + "u"
    series = list(COLUMN_LETTERS), list(without_i), numbers, numbers[1:]
    return len(names) >= SIDES[0] and any(names == each[: len(names)] for each in series)


def without_label(line: str) -> str:
    return _ROW_LABEL.sub("", line)


def _lists(text: str) -> list[list[str]] | None:
    """The items of each innermost list, as Python, JSON, NumPy or torch print them."""
    groups = _INNERMOST[0].findall(text) or _INNERMOST[1].findall(text)
    if not groups:
        return None
    lists = [["".join(item) for item in _ITEM.findall(group)] for group in groups]
    if len(lists) > 1 and all(len(items) <= 1 for items in lists) and "," not in text:
        return [_lone_cells(line) for line in text.split("\n") if "[" in line]  # [X][ ][O]
    if len(lists) == 1 and lists[0] and all(_is_row(item) for item in lists[0]):
        return _cells(lists[0])
    return lists


def _lone_cells(line: str) -> list[str]:
    return [cell.strip("'\"") for cell in _INNERMOST[0].findall(line)]


def _is_row(item: str) -> bool:
    return len(item) >= SIDES[0] and not _NUMBER.fullmatch(item) and item not in _FREE_WORDS


def _cells(lines: list[str]) -> list[list[str]]:
    """Each line as the texts of its cells, without rulers, frames and labels."""
    if _spaces_are_cells(lines):
        return [list(line) for line in lines]
    rulers: list[str] = []
    if len(lines := [line for line in lines if line.strip(" ")]) > 1:
        among_pipes = any(map(has_pipes, lines))
        rulers = [line for line in lines if is_ruler(line, among_pipes)]
        lines = _unlabelled([line for line in lines if not is_ruler(line, among_pipes)])
    cells = _parted(lines, rulers)
    if any(cell.translate(_SPELLINGS) == "." for row in cells for cell in row):
        return [[cell for cell in row if cell] for row in cells]  # blanks are spare separators
    return cells


def _parted(lines: list[str], rulers: list[str]) -> list[list[str]]:
    if lines and all(map(has_pipes, lines)):
        fields = [line.split("|") for line in lines]
        edges = slice(1, -1) if _framed(fields, rulers) else slice(None)
        fields = [[field.strip() for field in row[edges]] for row in fields]
        if all(len(field) <= 1 or _NUMBER.fullmatch(field) for row in fields for field in row):
            return fields
    return [_split(line, alone=len(lines) == 1) for line in lines]


def _spaces_are_cells(lines: list[str]) -> bool:
    """Only where nothing else marks a free cell, and they make the board square."""
    cells = "".join(lines)
    square = {len(line) for line in lines} == {len(lines) if len(lines) > 1 else 9}
    return square and set(cells) <= set("XO ") and " " in cells


def _unlabelled(lines: list[str]) -> list[str]:
    """Without a heading of column names, or a number beside each row."""
    body = [line for line in lines if not is_heading(line)]
    labels = [re.match(r"\s*([0-9]{1,2})\b", line) for line in body]
    numbers = sorted(int(label[1]) for label in labels if label)
    counted = len(body) >= SIDES[0] and numbers in (
        list(range(len(body))),
        list(range(1, len(body) + 1)),
    )
    if not re.search("[XO._]", "".join(body)) or re.search(r"[0-9]\.", "".join(body)):
        return lines  # the cells themselves are numbers
    if counted:
        return [without_label(line) for line in body]
    return [line for line in lines if not is_heading(line) or "A" not in line]


def _framed(fields: list[list[str]], rulers: list[str]) -> bool:
    """Whether pipes at both ends of the rows are a frame, or have blank cells outside them."""
    if any(row[0].strip() or row[-1].strip() for row in fields):
        return False
    if rulers and (crossings := len(re.findall(r"[^-_=:─━═\s]", rulers[0].strip()[1:-1]))):
        return crossings < len(fields[0]) - 1
    count = len(fields[0])
    return count != (len(fields) if len(fields) > 1 else 9) and count - 2 >= SIDES[0]


def _split(line: str, alone: bool) -> list[str]:
    for separator in ",", "\t":
        fields = [field.strip().strip("'\"").strip() for field in line.split(separator)]
        if len(fields) > 2 and all(len(f) <= 1 or _NUMBER.fullmatch(f) for f in fields):
            closes_the_list = alone and len(fields) > 9 and math.sqrt(len(fields) - 1).is_integer()
            return fields[:-1] if closes_the_list and not fields[-1] else fields
    words = line.replace("|", " ").replace(",", " ").split()
    if len(words) >= SIDES[0] and all(map(_NUMBER.fullmatch, words)):
        return words
    return list("".join(words))


def _marks(rows: list[list[str]]) -> list[str]:
    """What each cell's text means, which for `0` and `1` depends on the others."""
    rows = [[cell.strip() for cell in row] for row in rows]
    if sum(map(len, rows)) == 9 and {"X", "O", "5"} & {cell for row in rows for cell in row}:
        keys = iter("123456789")  # many programs show a free cell's key
        rows = [["." if cell == next(keys) else cell for cell in row] for row in rows]
    cells = [cell for row in rows for cell in row]
    meaning = _numbers(cells) or _letters(set(cells))
    if foreign := [cell for cell in cells if meaning[cell] not in ("X", "O", ".")]:
        raise UserError(f"{quoted(foreign[0])} is not a cell: use X, O, and . for a free one")
    return ["".join(meaning[cell] for cell in row) for row in rows]


def _letters(cells: set[str]) -> dict[str, str]:
    meaning = {c: "." if c in _FREE_WORDS else c.translate(_SPELLINGS) for c in cells}
    if "0" in cells:
        if {"O", "."} <= set(meaning.values()):
            raise UserError("0 could be O or a free cell here: use O and .")
        meaning["0"] = "O" if "." in meaning.values() else "."
    return meaning


def _numbers(cells: list[str]) -> dict[str, str] | None:
    """0 is free. 1 and 2 are X and O; of 1 and −1, X is the one with more stones, or else 1."""
    found = {cell: _NUMBER.fullmatch(cell) for cell in set(cells)}
    numbers = {cell: int(match[1]) for cell, match in found.items() if match}
    if not numbers or len(numbers) < len(found):
        return None
    values = set(numbers.values())
    if not (values <= {0, 1, 2} or values <= {0, 1, -1}):
        raise UserError("as numbers, cells are 0 for free, 1 for X, and −1 or 2 for O")
    x = -1 if 2 not in values and sum(numbers[cell] for cell in cells) < 0 else 1
    return {cell: "." if n == 0 else "X" if n == x else "O" for cell, n in numbers.items()}


def as_text(written: object, what: str = "a position") -> str:
    """A string as it is; a list, tuple, array or tensor as Python prints a list."""
    if isinstance(written, str):
        return written
    if not isinstance(items := listed(written), list):
        raise UserError(f"{what} is text, a list or an array, not {type(written).__name__}")
    return repr(items)


def listed(value: object, depth: int = 4) -> object:
    """Arrays, tensors and tuples as plain lists, at every depth."""
    with suppress(AttributeError):
        value = value.tolist()  # type: ignore[attr-defined]
    if isinstance(value, Sequence) and not isinstance(value, str | bytes) and depth:
        return [listed(item, depth - 1) for item in value]
    return value
