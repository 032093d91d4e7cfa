"""Reviewing a game from a file or a list of moves."""

import os
from collections.abc import Sequence
from numbers import Integral

from tttac.evaluation.agents import Agent, load
from tttac.evaluation.review import judging as reviewing
from tttac.game.board import Board
from tttac.game.formats.reading import open_collection
from tttac.game.record import Game
from tttac.support.errors import UserError, check_type, quoted

Written = str | bytes | os.PathLike[str] | Sequence[int] | Sequence[str]


def game_and_reviewer(
    game: Written, agent: str | Agent, board: str | Board | None, number: int | None = None
) -> tuple[Game, Agent]:
    """The game, and the agent on its board. A list of moves is on the agent's by default."""
    check_type("number", number, Integral | None, "a whole number")
    chosen = None if board is None else Board.parse(board)
    reviewer = agent if isinstance(agent, Agent) else load(agent)
    found = open_collection(game, chosen, reviewer.board).game(number)
    reviewer = reviewer.on(found.record.board)
    if not reviewer.player.has_critic:
        raise UserError(f"agent {quoted(reviewer.name)} has no critic to review with")
    return found, reviewer


def review(
    game: Written,
    agent: str | Agent = "hard",
    board: str | Board | None = None,
    number: int | None = None,
) -> reviewing.Review:
    """A verdict on each move of a game, and its turning point.

    `game` is a file, SGF or Piskvork text, moves such as "h8 i9 g7", or a list of cells.
    If it holds several games, `number` chooses one, counting from 1.
    """
    played, reviewer = game_and_reviewer(game, agent, board, number)
    record = played.record
    return reviewing.review(reviewer.player, record.positions, record.moves)
