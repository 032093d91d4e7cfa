"""`tttac grade`"""

from tttac.support.errors import UserError


def grade() -> None:
    raise UserError("grade is not built yet")
