"""The messages that one tab sends to another. The app passes them on."""

from dataclasses import dataclass

from textual.message import Message

from tttac.evaluation.agents import Agent
from tttac.game.arrays import NDArray
from tttac.storage.checkpoint import Checkpoint


class BoardChanged(Message):
    """`Shared.board` has changed."""


@dataclass
class PlayRequested(Message):
    agent: Agent


@dataclass
class TrainingRequested(Message):
    start: Checkpoint


@dataclass
class PositionChosen(Message):
    purpose: str  # "analyse", "play" or "pin"
    position: NDArray
