"""The ways to start a run in the Train tab. Each factory does its work on the training thread."""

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
from tttac.ui.train.trainer import Notice, PreparedRun, RunFactory


def from_checkpoint(start: Checkpoint, device: str, file: str | None = None) -> RunFactory:
    """If the run learned with a user's code, they must have named its `file` again."""

    def factory(autosave: Autosave) -> PreparedRun:
        checkpoint = start.with_code(file) if file else start
        return _prepare(checkpoint, device, device, file, autosave)

    return factory


def from_choices(board: Board, choices: Mapping[str, str], device: str) -> RunFactory:
    def factory(autosave: Autosave) -> PreparedRun:
        start, chosen_device = new_run({**choices, "board": board}, device)
        return _prepare(start, chosen_device, device, choices.get("code"), autosave)

    return factory


def with_seed(run: Checkpoint, seed: int, device: str) -> RunFactory:
    settings = replace(run.settings, seed=seed)
    return from_checkpoint(Checkpoint(settings, opponent=run.opponent), device)


def latest_on(board: Board, device: str) -> RunFactory:
    """Resume the board's latest autosave. If there is none, start the run for newcomers."""

    def factory(autosave: Autosave) -> PreparedRun:
        start = autosave.take_latest(board)
        skipped_code = autosave.passed_over
        if start:
            prepared = from_checkpoint(start, device)(autosave)
        else:
            prepared = from_choices(board, CALM.get(board, {}), device)(autosave)
        if skipped_code:
            text = (
                f"Your last run used {skipped_code}, and code runs only when you name it. To "
                "resume that run, press a, choose its autosave and press c. For a new run, press n."
            )
            prepared.notices.append(Notice(text, "warning"))
        return prepared

    return factory


def _prepare(
    start: Checkpoint, device: str, requested_device: str, file: str | None, autosave: Autosave
) -> PreparedRun:
    notices = [_check_file(file, start.settings)] if file else []
    for text in ignored_choices(start.settings):
        notices.append(Notice(text, "warning"))
    session = Session(start, device, autosave.save)
    # The session chooses the device, so only now is it known whether the GPU has failed.
    if reason := why_the_cpu(requested_device, start.settings):
        notices.append(Notice(reason, "warning"))
    return PreparedRun(session, notices)


def _check_file(file: str, settings: Settings) -> Notice:
    """The check loads its own copy of the code, so it cannot change the copy that will train."""
    verdict = check(file, method=settings.method, board=settings.board)
    if verdict.ok:
        return Notice("✓ It passes all the checks. Esc hides this.", "success")
    first, *others = verdict.faults
    fix = first.message.partition("\n")[0]  # The case below it would take the chart's room.
    text = f"✗ {fix}"
    if others:
        text += f" tttac check finds {len(others)} more."
    return Notice(text, "warning")
