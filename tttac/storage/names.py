"""Profile names that are safe as a file on every system, on a terminal and in a spreadsheet."""

import re
import unicodedata

from tttac.storage.files import SUFFIX
from tttac.support.errors import UserError, check_type, quoted

LEVELS = ("easy", "medium", "hard")
LADDER = tuple(f"level{number}" for number in range(1, 11))
BASELINES = ("random", "lines", "minimax")
BUILT_IN = (*LEVELS, *LADDER, *BASELINES)
LONGEST = 40
# The ladder's names are not reserved, because users' profiles had such names before it existed.
_RESERVED = (*LEVELS, *BASELINES, "self", "trainee")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?")


def name_key(name: str) -> str:
    """Return a key that is equal for names that a case-insensitive file system would confuse."""
    return unicodedata.normalize("NFC", name.strip()).upper().casefold()


def _problem(name: str) -> str | None:
    if not 0 < len(name) <= LONGEST:
        return f"a name has 1 to {LONGEST} characters"
    for character in name:
        is_letter_digit_or_accent = unicodedata.category(character)[0] in "LNM"
        if not is_letter_digit_or_accent and character not in " -_.":
            return f"{quoted(character)} is not allowed; use letters, digits, spaces, - _ and ."
    if not name[0].isalnum() or name.endswith("."):
        return "a name begins with a letter or a digit, and does not end with a dot"
    key = name_key(name)
    if key in _RESERVED:
        return "that is the name of a built-in player"
    if _WINDOWS_DEVICE.fullmatch(key):
        return "Windows reserves it for a device"
    if key.endswith(SUFFIX):
        return f"leave out {SUFFIX}"
    return None


def checked_name(text: str) -> str:
    """Return the name under which a profile is stored, or raise an error that says why not."""
    check_type("a name", text, str, "text")
    name = unicodedata.normalize("NFC", text.strip())
    if problem := _problem(name):
        raise UserError(f"cannot use the name {quoted(text)}: {problem}")
    return name
