"""The exact strength of an agent that always plays its likeliest move."""

from functools import cached_property

import numpy as np

from tttac.agent.player import Player
from tttac.evaluation.exact.losing_lines import can_lose, greedy_moves
from tttac.evaluation.exact.outcome_probabilities import (
    SEATS,
    OutcomeProbabilities,
    outcomes_against_random,
    outcomes_of,
    seated,
)
from tttac.evaluation.exact.policy_values import policy_values
from tttac.evaluation.strength_summary import reached_in
from tttac.game.arrays import NDArray
from tttac.game.solvers.minimax import optimal_moves
from tttac.game.tree import game_tree
from tttac.support.errors import UserError


class ExactStrength:
    """The strength of a player on a solvable board, when it always plays its likeliest move.

    A symmetric network's ties are all followed, because rounding could make any of them first.
    """

    def __init__(self, player: Player) -> None:
        self.player = player
        self._moves = greedy_moves(player, ties=player.symmetric)

    def unbeatable_as(self, seat: str) -> bool:
        return not can_lose(self.player, seat, self._moves)

    def against_random(self, seat: str) -> OutcomeProbabilities:
        moves = seated(seat, self._moves)
        return outcomes_of(self.player.board, moves, seat, self.player.symmetric)

    @cached_property
    def quick_figures(self) -> dict[str, float]:
        """The figures that decide whether a goal is reached."""
        return {f"unbeatable_as_{seat}": self.unbeatable_as(seat) for seat in SEATS}

    @property
    def reached(self) -> str | None:
        return reached_in(self.quick_figures)

    def figures(self) -> dict[str, float]:
        figures = dict(self.quick_figures)
        for seat in SEATS:
            outcomes = self.against_random(seat)
            figures[f"return_vs_random_as_{seat}"] = outcomes.expected_return
            for outcome, probability in outcomes._asdict().items():
                figures[f"{outcome}_vs_random_as_{seat}"] = probability
        return figures


class CompleteStrength(ExactStrength):
    """On a board whose positions can all be listed, each position is judged too."""

    def __init__(self, player: Player) -> None:
        super().__init__(player)
        self.tree = game_tree(player.board)
        self.prediction = player.predict_all(self.tree)
        self.moves = self.prediction.policy.argmax(0)
        is_optimal = optimal_moves(player.board)[self.moves, np.arange(self.tree.size)]
        self.wrong: NDArray = ~is_optimal
        self.optimal = self.tree.size - int(self.wrong.sum())

    @cached_property
    def _outcomes(self) -> dict[str, OutcomeProbabilities]:
        chosen = np.arange(self.player.board.cells)[:, None] == self.moves
        return {seat: outcomes_against_random(self.tree, chosen, seat) for seat in SEATS}

    def against_random(self, seat: str) -> OutcomeProbabilities:
        return self._outcomes[seat]

    def unbeatable_as(self, seat: str) -> bool:
        return self.against_random(seat).loss == 0  # A random opponent tries every line.

    @cached_property
    def quick_figures(self) -> dict[str, float]:
        return {"optimal": self.optimal, "positions": self.tree.size} | super().quick_figures

    def sampled_return(self, seat: str) -> float:
        return outcomes_against_random(self.tree, self.prediction.policy, seat).expected_return

    def critic_error(self, opponent: Player | None, seat: str = "both") -> float:
        """The critic's mean distance from V^π, in the positions of the seat that it learned in."""
        policy = self.player.valued(self.prediction.policy)
        true_values = policy_values(self.tree, policy, self.player.gamma, opponent)
        error = np.abs(self.prediction.value - true_values)
        if opponent and seat != "both":
            error = error[self.tree.x_to_move == (seat == "x")]
        return float(error.mean())


def judge(player: Player) -> ExactStrength:
    if not player.board.solvable:
        raise UserError(f"{player.board} is too large to judge exactly: play a match instead")
    return CompleteStrength(player) if player.board.listable else ExactStrength(player)
