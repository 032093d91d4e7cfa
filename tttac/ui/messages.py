"""The messages that one tab sends to another. The app passes them on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from textual.message import Message

from tttac.evaluation.agents import Agent
from tttac.game.arrays import NDArray
from tttac.storage.checkpoint import Checkpoint
from tttac.storage.history import History


class BoardChanged(Message):
    """`Shared.board` has changed."""


@dataclass
class PlayRequested(Message):
    agent: Agent


@dataclass
class TrainingRequested(Message):
    start: Checkpoint


class ComparedRun(NamedTuple):
    """A run with the answer to an exercise, and the run that it is compared with."""

    choices: dict[str, str]
    games: int
    """The run pauses when it has played this many."""
    label: str
    reference_label: str
    reference_history: Callable[[], History]
    """It takes seconds, so the UI thread must not call it."""


@dataclass
class ExerciseRunRequested(Message):
    run: ComparedRun


@dataclass
class PositionChosen(Message):
    purpose: str  # "analyse", "play" or "pin"
    position: NDArray
