"""The ways in which a run in the Train tab can begin. Each does its work on the run's thread."""

from collections.abc import Mapping
from dataclasses import replace

from tttac.course.check import check
from tttac.game.board import Board
from tttac.learning.settings import Settings
from tttac.storage.autosaves import Autosave
from tttac.storage.checkpoint import Checkpoint
from tttac.training.devices import new_run, why_the_cpu
from tttac.training.ignored import ignored_choices
from tttac.training.session import Session
from tttac.ui.presets import CALM
from tttac.ui.train.trainer import Opening, Remark, RunFactory


def continuing(start: Checkpoint, device: str, file: str | None = None) -> RunFactory:
    """A run that learned with a user's code needs them to have named the `file` again."""

    def begin(autosave: Autosave) -> Opening:
        return _open(start.with_code(file) if file else start, device, device, file, autosave)

    return begin


def afresh(board: Board, choices: Mapping[str, str], device: str) -> RunFactory:
    def begin(autosave: Autosave) -> Opening:
        start, chosen = new_run({**choices, "board": board}, device)
        return _open(start, chosen, device, choices.get("code"), autosave)

    return begin


def with_seed(run: Checkpoint, seed: int, device: str) -> RunFactory:
    return continuing(Checkpoint(replace(run.settings, seed=seed), opponent=run.opponent), device)


def latest_on(board: Board, device: str) -> RunFactory:
    """The autosave to go on with, or else the first run that a newcomer sees."""

    def begin(autosave: Autosave) -> Opening:
        start, passed_over = autosave.take_latest(board), autosave.passed_over
        first = afresh(board, CALM.get(board, {}), device)
        session, remarks = (continuing(start, device) if start else first)(autosave)
        if passed_over:
            words = (
                f"Your last run used {passed_over}, and code runs only when you name it. To go on "
                "with that run, press a and then c on its autosave; n begins a new one."
            )
            remarks.append(Remark(words, "warning"))
        return Opening(session, remarks)

    return begin


def _open(
    start: Checkpoint, device: str, requested: str, file: str | None, autosave: Autosave
) -> Opening:
    remarks = [_verdict(file, start.settings)] if file else []
    remarks += [Remark(note, "warning") for note in ignored_choices(start.settings)]
    if note := why_the_cpu(requested, start.settings):
        remarks.append(Remark(note, "warning"))
    return Opening(Session(start, device, autosave.save), remarks)


def _verdict(file: str, settings: Settings) -> Remark:
    """The check gets its own copy of the code, so that it leaves no trace in what will train."""
    verdict = check(file, method=settings.method, board=settings.board)
    if verdict.ok:
        return Remark("✓ It passes all the checks. Esc hides this.", "success")
    worst, *others = verdict.faults
    more = f" tttac check finds {len(others)} more." if others else ""
    return Remark(f"✗ {worst.message}{more}", "warning")
