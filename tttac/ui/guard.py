"""Showing a UserError as a notification, so that the app carries on."""

from collections.abc import Iterator
from contextlib import contextmanager

from textual.dom import DOMNode

from tttac.support.errors import UserError


def sentence(error: UserError) -> str:
    """The message with a capital letter, unless it begins with a name such as that of a file."""
    message = str(error)
    first_word = message.partition(" ")[0]
    if first_word.isalpha():
        return message[0].upper() + message[1:]
    return message


def show_error(node: DOMNode, error: UserError) -> None:
    node.app.notify(sentence(error), severity="error", markup=False)


@contextmanager
def shown_errors(node: DOMNode) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        show_error(node, error)
