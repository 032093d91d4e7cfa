"""Checking a user's loss or Model without training it."""

import os
from collections.abc import Callable

from tttac.course.checks.verdict import Finding, Verdict
from tttac.game.board import Board
from tttac.learning.code import Code, code_of
from tttac.support.errors import UserCodeError, check_type
from tttac.training.choosing import choose_settings

__all__ = ["Finding", "Verdict", "check"]


def check(
    code: str | os.PathLike[str] | Callable[..., object] | Code,
    *,
    method: str | None = None,
    board: str | Board | None = None,
) -> Verdict:
    """Say what is wrong with a loss function, a Model class, or a .py file with either or both.

    A loss is compared with the true gradients on 3×3. `method` is the one that it will train under,
    which matters if it reads `batch.q`; `board` is the one that a Model is built for.
    """
    import torch

    from tttac.course.checks.loss import check_loss
    from tttac.course.checks.model import check_model
    from tttac.learning.seeding import seeded

    if not (callable(code) or isinstance(code, Code)):
        check_type("code", code, str | os.PathLike, "a .py file, a loss function or a Model class")
    try:
        loaded = _loaded(code)
    except UserCodeError as error:
        return Verdict([Finding("runs", False, str(error))])
    given = {"code": loaded, "method": method}
    parts = [(check_loss, choose_settings(given))] * loaded.has_loss
    parts += [(check_model, choose_settings(given | {"board": board}))] if loaded.has_model else []
    findings = []
    for check_part, settings in parts:
        try:
            with seeded(0), torch.enable_grad():
                for finding in check_part(settings):
                    findings.append(finding)
        except UserCodeError as error:
            findings.append(Finding("runs", False, str(error)))
    return Verdict(findings)


def _loaded(code: object) -> Code:
    if isinstance(code, type) or hasattr(code, "forward"):
        return Code.of({"Model": code})
    loaded = code_of({"loss" if callable(code) else "code": code})
    assert loaded is not None
    return loaded
