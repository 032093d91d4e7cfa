"""Profile names that are safe as a file on every system, on a terminal and in a spreadsheet."""

import re
import unicodedata

from tttac.storage.files import SUFFIX
from tttac.support.errors import UserError, check_type, quoted

LEVELS = ("easy", "medium", "hard")
BUILT_IN = (*LEVELS, "random", "lines", "minimax")
LONGEST = 40
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?")


def name_key(name: str) -> str:
    """Equal for names that a case-insensitive disk would confuse."""
    return unicodedata.normalize("NFC", name.strip()).upper().casefold()


def _problem(name: str) -> str | None:
    key = name_key(name)
    foreign = [
        c for c in name[:LONGEST] if unicodedata.category(c)[0] not in "LNM" and c not in " -_."
    ]
    if not 0 < len(name) <= LONGEST:
        return f"a name has 1 to {LONGEST} characters"
    if foreign:
        return f"{quoted(foreign[0])} is not allowed; use letters, digits, spaces, - _ and ."
    if not name[0].isalnum() or name.endswith("."):
        return "a name begins with a letter or a digit, and does not end with a dot"
    if key in (*BUILT_IN, "self", "trainee"):
        return "that is the name of a built-in player"
    if _DEVICE.fullmatch(key):
        return "Windows reserves it for a device"
    return f"leave out {SUFFIX}" if key.endswith(SUFFIX) else None


def checked_name(text: str) -> str:
    check_type("a name", text, str, "text")
    name = unicodedata.normalize("NFC", text.strip())
    if problem := _problem(name):
        raise UserError(f"cannot use the name {quoted(text)}: {problem}")
    return name
