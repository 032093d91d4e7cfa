"""From the bytes of an SGF file to the nodes of each game's main line. sgfmill does the parsing."""

import re

from sgfmill import sgf_grammar

from tttac.support.errors import UserError, quoted

Node = dict[str, list[bytes]]
"""The values of each property in a node, in UTF-8 and still escaped."""

_DEFAULT_ENCODING = "ISO-8859-1"  # The SGF standard sets this for a game without CA.
_TREE_START = re.compile(rb"\(\s*;")
_BEFORE_TREE = re.compile(rb"(?=\(\s*;)")
_ENCODING = re.compile(rb"[;\]]\s*CA\s*\[([-\w .:]{1,40})\]", re.IGNORECASE)
_ROOT_PROPERTY = re.compile(rb"[;\]]\s*(?:FF|GM|SZ)\s*\[[0-9:]+\]", re.IGNORECASE)
_STONE_PROPERTY = re.compile(rb"\b(?:A?[BW]|QPR|QSLW)\s*\[", re.IGNORECASE)
_VALUE_OR_NAME = re.compile(rb"\[(?:[^\\\]]|\\.)*\]?|[A-Za-z]+", re.DOTALL)
_ENDS_WITH_PROPERTY = re.compile(rb"[;\]]\s*(?:A?[BW]|QPR|QSLW|SZ|RU|GM)\[[\w:,]*\Z", re.IGNORECASE)


def is_sgf(data: bytes) -> bool:
    return _TREE_START.search(data) is not None


def decode_sgf(data: bytes) -> str:
    """Decode each game in the encoding that its CA property declares.

    This must come before parsing: in Shift_JIS and GBK, the second byte of a character can be
    that of `]` or of a backslash.
    """
    encoding = _DEFAULT_ENCODING
    texts = []
    for part in _BEFORE_TREE.split(data):
        declared = _ENCODING.search(part)
        if declared:
            encoding = declared[1].decode().strip()
            _check_encoding(encoding)
        elif _ROOT_PROPERTY.search(part):  # A new game begins here, and not a variation.
            encoding = _DEFAULT_ENCODING
        try:
            texts.append(part.decode(encoding))
        except UnicodeError:
            raise UserError(f"its text is not {encoding}, which its CA property declares") from None
    return "".join(texts)


def _check_encoding(encoding: str) -> None:
    """Refuse an unknown encoding, or one in which SGF's own punctuation is not ASCII."""
    punctuation = r"(;[\\])"
    try:
        is_usable = punctuation.encode().decode(encoding) == punctuation
    except (LookupError, UnicodeError):
        is_usable = False
    if not is_usable:
        raise UserError(f"cannot read the encoding {quoted(encoding)} in its CA property")


def split_sgf(text: str) -> list[str]:
    """Return the text of each game. Other text may stand between games, but no stones may."""
    data = text.encode(errors="replace")
    games: list[str] = []
    position = 0
    while True:
        found = _TREE_START.search(data, position)
        start = found.start() if found else len(data)
        if _STONE_PROPERTY.search(data, position, start):
            place = f"after game {len(games)}" if games else "before the first game"
            raise UserError(f"damaged SGF: there are moves outside the parentheses, {place}")
        if found is None:
            return games
        tokens, position = sgf_grammar.tokenise(data, start)
        if tokens.count(("D", b"(")) != tokens.count(("D", b")")):
            position = len(data)  # A damaged game has no clear end, so it takes the rest.
        games.append(data[start:position].decode())


def main_line(text: str) -> list[Node]:
    """Return the nodes of one game, following the first variation wherever there is a choice."""
    data = _VALUE_OR_NAME.sub(_capitalise_name, text.encode())
    try:
        tree = sgf_grammar.parse_sgf_game(data)
    except ValueError as error:
        raise UserError(f"damaged SGF: {error}") from None
    nodes: list[Node] = list(sgf_grammar.main_sequence_iter(tree))
    if "CA" not in nodes[0]:
        for node in nodes:
            _check_values_are_closed(node)
    return nodes


def _capitalise_name(token: re.Match[bytes]) -> bytes:
    """Turn `sz` and `Sz` into `SZ`. sgfmill would drop the small letters."""
    text = token[0]
    is_value = text.startswith(b"[")
    # In old SGF the small letters are indeed ignored: `AddBlack` is AB, and `White` is W.
    is_long_name = len(text) > 2 and not text.islower() and text.upper() not in (b"QPR", b"QSLW")
    if is_value or is_long_name:
        return text
    return text.upper()


def _check_values_are_closed(node: Node) -> None:
    """Refuse a value that has run on into the next property, as in `PB[name;B[hh]`."""
    for name, values in node.items():
        if any(_ENDS_WITH_PROPERTY.search(value) for value in values):
            raise UserError(
                f"damaged SGF: {name} runs into the next property; either a ] is missing, "
                "or the file must declare its encoding, as in CA[Shift_JIS]"
            )


def text_of(node: Node, name: str) -> str:
    """Return a property's value as one line of printable text, or "" if it is absent."""
    if name not in node:
        return ""
    text = sgf_grammar.simpletext_value(node[name][0]).decode(errors="replace")
    return "".join(character for character in text if character.isprintable()).strip()
