"""How an agent is measured while it learns. The smaller the board, the more can be exact."""

from functools import cached_property

from tttac.agent.baselines import LinePlayer
from tttac.agent.player import Player
from tttac.evaluation.exact.greedy_strength import CompleteStrength, ExactStrength
from tttac.evaluation.match import OPENING, play_match
from tttac.game.board import Board
from tttac.learning.settings import GOALS, Settings


class Measurement:
    """On any board: a match against the line player. Nothing is computed until it is asked for."""

    goals: tuple[str, ...] = ()
    """The goals that this kind of measurement can prove."""
    is_quick = False

    def __init__(self, player: Player) -> None:
        self.player = player

    @staticmethod
    def updates_between(settings: Settings) -> int:
        """Often enough to show the early progress. A match after every update would be slow."""
        return min(max(settings.schedule // 20, 1), 25)

    @property
    def reached(self) -> str | None:
        return None

    def figures(self, opponent: Player | None, seat: str, seed: int) -> dict[str, float]:
        board = self.player.board
        games = 100 if board.cells < 100 else 40
        match = play_match(self.player, LinePlayer(board), games, OPENING, seed)
        return {"score_vs_lines": match.score, "score_margin": match.margin, "score_games": games}


class _OnSolvableBoard(Measurement):
    """Every game that the agent could play is followed too."""

    goals: tuple[str, ...] = ("unbeatable",)

    @cached_property
    def judged(self) -> ExactStrength:
        return ExactStrength(self.player)

    @staticmethod
    def updates_between(settings: Settings) -> int:
        return 50

    @property
    def reached(self) -> str | None:
        return self.judged.reached

    def figures(self, opponent: Player | None, seat: str, seed: int) -> dict[str, float]:
        return self.judged.quick_figures | super().figures(opponent, seat, seed)


class _OnListableBoard(_OnSolvableBoard):
    """Every position is judged, so no match is needed."""

    goals = GOALS

    @cached_property
    def judged(self) -> CompleteStrength:
        return CompleteStrength(self.player)

    def figures(self, opponent: Player | None, seat: str, seed: int) -> dict[str, float]:
        return self.judged.figures() | {"critic_error": self.judged.critic_error(opponent, seat)}


class _On3x3(_OnListableBoard):
    """Judging every position is quick enough to do after each large update."""

    is_quick = True

    @staticmethod
    def updates_between(settings: Settings) -> int:
        return 1 if settings.batch >= 256 else 50


def measurement_on(board: Board) -> type[Measurement]:
    if board.classic:
        return _On3x3
    if board.listable:
        return _OnListableBoard
    if board.solvable:
        return _OnSolvableBoard
    return Measurement
