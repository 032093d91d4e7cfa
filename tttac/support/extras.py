"""Packages that most users do not need."""

import importlib.util

from tttac.support.errors import UserError


def require(package: str, purpose: str) -> None:
    if not importlib.util.find_spec(package):
        raise UserError(f"{purpose} needs an extra package: pip install {package}")
