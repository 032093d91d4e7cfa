"""Reviewing a game from a file or from a list of moves."""

import os
from collections.abc import Sequence
from numbers import Integral

from tttac.evaluation.agents import Agent, load
from tttac.evaluation.review import judging
from tttac.evaluation.review.verdicts import Review
from tttac.game.board import Board
from tttac.game.formats.reading import open_collection
from tttac.game.record import Game
from tttac.support.errors import UserError, check_type, quoted

GameSource = str | bytes | os.PathLike[str] | Sequence[int] | Sequence[str]


def game_and_reviewer(
    game: GameSource, agent: str | Agent, board: str | Board | None, number: int | None = None
) -> tuple[Game, Agent]:
    """Read a game, and load the agent for its board.

    A list of moves names no board. Without `board`, it is played on the agent's own.
    """
    check_type("number", number, Integral | None, "a whole number")
    chosen_board = None if board is None else Board.parse(board)
    reviewer = agent if isinstance(agent, Agent) else load(agent)
    played = open_collection(game, chosen_board, reviewer.board).game(number)
    reviewer = reviewer.on(played.record.board)
    if not reviewer.player.has_critic:
        raise UserError(f"agent {quoted(reviewer.name)} has no critic to review with")
    return played, reviewer


def review(
    game: GameSource,
    agent: str | Agent = "hard",
    board: str | Board | None = None,
    number: int | None = None,
) -> Review:
    """Judge each move of a game, and find its turning point and each side's accuracy.

    `game` is a file, SGF or Piskvork text, moves such as "h8 i9 g7", or a list of cells.
    If it holds several games, `number` chooses one, counting from 1.
    """
    played, reviewer = game_and_reviewer(game, agent, board, number)
    record = played.record
    return judging.review(reviewer.player, record.positions, record.moves)
