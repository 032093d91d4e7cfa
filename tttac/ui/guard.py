"""The one handler of user errors: show the message and carry on."""

from collections.abc import Iterator
from contextlib import contextmanager

from textual.dom import DOMNode

from tttac.errors import UserError


def show_error(node: DOMNode, error: UserError) -> None:
    message = str(error)
    node.app.notify(message[0].upper() + message[1:], severity="error", markup=False)


@contextmanager
def shown_errors(node: DOMNode) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        show_error(node, error)
