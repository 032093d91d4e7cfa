"""`tttac course`"""

from tttac.support.errors import UserError


def course() -> None:
    raise UserError("course is not built yet")
