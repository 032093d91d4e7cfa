"""The one handler of user errors: show the message and carry on."""

from collections.abc import Iterator
from contextlib import contextmanager

from textual.dom import DOMNode

from tttac.support.errors import UserError


def sentence(error: UserError) -> str:
    """With a capital, unless it begins with a name such as that of a file."""
    message = str(error)
    return message[0].upper() + message[1:] if message.split()[0].isalpha() else message


def show_error(node: DOMNode, error: UserError) -> None:
    node.app.notify(sentence(error), severity="error", markup=False)


@contextmanager
def shown_errors(node: DOMNode) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        show_error(node, error)
