"""Exact strength: every line of play is followed, and nothing is sampled."""

from functools import cached_property

import numpy as np

from tttac.agent.player import Player
from tttac.evaluation.exact.losing_lines import can_lose, likeliest
from tttac.evaluation.exact.outcome_probabilities import (
    SEATS,
    OutcomeProbabilities,
    odds_in,
    odds_of,
    seated,
)
from tttac.evaluation.exact.policy_values import policy_values
from tttac.evaluation.strength_summary import reached_in
from tttac.game.arrays import NDArray
from tttac.game.solvers.minimax import optimal_moves
from tttac.game.tree import Tree, game_tree
from tttac.support.errors import UserError


def odds_against_random(tree: Tree, policy: NDArray, seat: str) -> OutcomeProbabilities:
    return odds_in(tree, np.where(tree.x_to_move == (seat == "x"), policy, tree.played), seat)


class ExactStrength:
    """The strength of a player on a solvable board, when it always plays its likeliest move.

    A symmetric network's ties are all followed, because rounding could make any of them first.
    """

    def __init__(self, player: Player) -> None:
        self.player = player
        self._moves = likeliest(player, ties=player.symmetric)

    def unbeatable_as(self, seat: str) -> bool:
        return not can_lose(self.player, seat, self._moves)

    def against_random(self, seat: str) -> OutcomeProbabilities:
        return odds_of(self.player.board, seated(seat, self._moves), seat, self.player.symmetric)

    @cached_property
    def verdicts(self) -> dict[str, float]:
        """The figures that are quick to find."""
        return {f"unbeatable_as_{seat}": self.unbeatable_as(seat) for seat in SEATS}

    @property
    def reached(self) -> str | None:
        return reached_in(self.verdicts)

    def figures(self) -> dict[str, float]:
        figures = dict(self.verdicts)
        for seat in SEATS:
            odds = self.against_random(seat)
            figures[f"return_vs_random_as_{seat}"] = odds.expected_return
            figures |= {f"{end}_vs_random_as_{seat}": p for end, p in odds._asdict().items()}
        return figures


class CompleteStrength(ExactStrength):
    """The same on a listable board, where every position is judged too."""

    def __init__(self, player: Player) -> None:
        super().__init__(player)
        self.tree = game_tree(player.board)
        self.prediction = player.predict_all(self.tree)
        self.moves = self.prediction.policy.argmax(0)
        self.wrong: NDArray = ~optimal_moves(player.board)[self.moves, np.arange(self.tree.size)]
        self.optimal = self.tree.size - int(self.wrong.sum())

    @cached_property
    def _odds(self) -> dict[str, OutcomeProbabilities]:
        chosen = np.arange(self.player.board.cells)[:, None] == self.moves
        return {seat: odds_against_random(self.tree, chosen, seat) for seat in SEATS}

    def against_random(self, seat: str) -> OutcomeProbabilities:
        return self._odds[seat]

    def unbeatable_as(self, seat: str) -> bool:
        return self.against_random(seat).loss == 0  # a random opponent tries every line

    @cached_property
    def verdicts(self) -> dict[str, float]:
        return {"optimal": self.optimal, "positions": self.tree.size} | super().verdicts

    def sampled_return(self, seat: str) -> float:
        return odds_against_random(self.tree, self.prediction.policy, seat).expected_return


def judge(player: Player) -> ExactStrength:
    if not player.board.solvable:
        raise UserError(f"{player.board} is too large to judge exactly: play a match instead")
    return (CompleteStrength if player.board.listable else ExactStrength)(player)


def critic_error(judged: CompleteStrength, opponent: Player | None, seat: str = "both") -> float:
    """The critic's mean distance from V^π, in the positions of the seat that it learned in."""
    player, tree, (policy, value) = judged.player, judged.tree, judged.prediction
    error = np.abs(value - policy_values(tree, player.valued(policy), player.gamma, opponent))
    if opponent and seat != "both":
        error = error[tree.x_to_move == (seat == "x")]
    return float(error.mean())
