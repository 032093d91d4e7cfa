"""The figures that describe an agent while it learns, by how well its board can be judged."""

from functools import cached_property

from tttac.agent.baselines import LinePlayer
from tttac.agent.player import Player
from tttac.evaluation.exact.greedy_strength import CompleteStrength, ExactStrength, critic_error
from tttac.evaluation.match import OPENING, play_match
from tttac.game.board import Board
from tttac.learning.settings import GOALS, Settings


class Measurement:
    """On any board: a match against the line player. Nothing is computed until it is asked for."""

    goals: tuple[str, ...] = ()
    """What can be proved of an agent here."""
    is_quick = False

    def __init__(self, player: Player) -> None:
        self.player = player

    @staticmethod
    def updates_between(settings: Settings) -> int:
        """Often enough to show the early climb; a match after every update would be too dear."""
        return min(max(settings.schedule // 20, 1), 25)

    @property
    def reached(self) -> str | None:
        return None

    def figures(self, opponent: Player | None, seat: str, seed: int) -> dict[str, float]:
        board = self.player.board
        games = 100 if board.cells < 100 else 40
        match = play_match(self.player, LinePlayer(board), games, OPENING, seed)
        return {"score_vs_lines": match.score, "score_margin": match.margin, "score_games": games}


class _EveryLine(Measurement):
    goals: tuple[str, ...] = GOALS[:1]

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
        return self.judged.verdicts | super().figures(opponent, seat, seed)


class _EveryPosition(_EveryLine):
    goals = GOALS

    @cached_property
    def judged(self) -> CompleteStrength:
        return CompleteStrength(self.player)

    def figures(self, opponent: Player | None, seat: str, seed: int) -> dict[str, float]:
        return self.judged.figures() | {"critic_error": critic_error(self.judged, opponent, seat)}


class _InAMoment(_EveryPosition):
    is_quick = True

    @staticmethod
    def updates_between(settings: Settings) -> int:
        return 1 if settings.batch >= 256 else 50


def measurement_on(board: Board) -> type[Measurement]:
    kinds = {_InAMoment: board.classic, _EveryPosition: board.listable, _EveryLine: board.solvable}
    return next((kind for kind, fits in kinds.items() if fits), Measurement)
