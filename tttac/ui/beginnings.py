"""The ways in which a run in the Train tab can begin."""

from collections.abc import Mapping

from tttac.api.devices import new_run
from tttac.api.session import Session
from tttac.game.board import Board
from tttac.learning.checkpoint import Checkpoint
from tttac.learning.settings import Settings
from tttac.profiles.autosaves import Autosave
from tttac.ui.worker import Beginning


def continuing(start: Checkpoint, device: str) -> Beginning:
    return lambda autosave: Session(start, device, autosave.save)


def afresh(choices: Mapping[str, object], device: str) -> Beginning:
    return lambda autosave: continuing(*new_run(choices, device))(autosave)


def again(settings: Settings, device: str) -> Beginning:
    return lambda autosave: Session(Checkpoint.new(settings), device, autosave.save)


def latest_on(board: Board, device: str) -> Beginning:
    """The autosave to go on with, or else the first run that a newcomer sees."""

    def begin(autosave: Autosave) -> Session:
        start = autosave.take_latest(board)
        return (continuing(start, device) if start else afresh({"board": board}, device))(autosave)

    return begin
