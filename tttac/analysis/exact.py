"""Exact strength: every line of play is followed, and nothing is sampled."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player, evenly
from tttac.analysis.defeat import can_lose, following, likeliest
from tttac.game.arrays import Host
from tttac.game.rules import rules_of
from tttac.game.solver import optimal_moves
from tttac.game.tree import Tree, whole_game

SEATS = ("x", "o")


class Odds(NamedTuple):
    win: float
    draw: float
    loss: float

    @property
    def expected_return(self) -> float:
        return self.win - self.loss


def odds_against_random(tree: Tree, policy: Host, seat: str) -> Odds:
    moves = np.where(tree.x_to_move == (seat == "x"), policy, evenly(tree.played).astype(float))
    moves /= moves.sum(0)
    lead = float(tree.expect(moves, 1.0)[1][0]) * (1 if seat == "x" else -1)
    decisive = float(tree.expect(moves, -1.0)[1][0])  # without the change of sign, any win counts
    shares = (decisive + lead) / 2, 1 - decisive, (decisive - lead) / 2
    return Odds(*(round(share, 12) + 0.0 for share in shares))


@dataclass(frozen=True)
class Exhaustive:
    """The strength of a player on a solvable board, when it always plays its likeliest move."""

    player: Player
    _safe: dict[str, bool] = field(default_factory=dict)

    def _can_lose(self, seat: str) -> bool:
        return can_lose(self.player, seat)

    def unbeatable_as(self, seat: str) -> bool:
        if seat not in self._safe:
            self._safe[seat] = not self._can_lose(seat)
        return self._safe[seat]

    @property
    def unbeatable(self) -> bool:
        return self.unbeatable_as("o") and self.unbeatable_as("x")

    @property
    def reached(self) -> str | None:
        return "unbeatable" if self.unbeatable else None

    def against_random(self, seat: str) -> Odds:
        board, fold = self.player.board, self.player.symmetric
        tree = Tree(
            board, rules_of(board).empty, following(seat, likeliest(self.player, fold)), fold
        )
        return odds_against_random(tree, tree.played, seat)

    def figures(self) -> dict[str, float]:
        figures: dict[str, float] = {}
        for seat in SEATS:
            odds = self.against_random(seat)
            figures[f"unbeatable_as_{seat}"] = self.unbeatable_as(seat)
            figures[f"return_vs_random_as_{seat}"] = odds.expected_return
            figures |= {f"{end}_vs_random_as_{seat}": p for end, p in odds._asdict().items()}
        return figures


class Complete(Exhaustive):
    """The same on a listable board, where every position is judged too."""

    def __init__(self, player: Player) -> None:
        super().__init__(player)
        self.tree = whole_game(player.board)
        self.opinion = player.survey(self.tree)
        self.moves = self.opinion.policy.argmax(0)
        self._everywhere = np.arange(self.tree.size)
        self.wrong: Host = ~optimal_moves(player.board)[self.moves, self._everywhere]
        self.optimal = self.tree.size - int(self.wrong.sum())

    def _can_lose(self, seat: str) -> bool:
        tree = self.tree
        reached = np.zeros(tree.size + 1, bool)  # the last entry takes the finished games
        reached[0] = True
        for depth, layer in enumerate(tree.layers):
            here = layer.start + np.flatnonzero(reached[layer])
            if (depth % 2 == 0) == (seat == "x"):
                reached[tree.child[self.moves[here], here]] = True
            elif tree.wins[:, here].any():
                return True
            else:
                reached[tree.child[:, here]] = True
        return False

    @property
    def reached(self) -> str | None:
        return "perfect" if self.optimal == self.tree.size else super().reached

    def against_random(self, seat: str) -> Odds:
        greedy = rules_of(self.player.board).cell_index == self.moves
        return odds_against_random(self.tree, greedy, seat)

    def sampled_return(self, seat: str) -> float:
        return odds_against_random(self.tree, self.opinion.policy, seat).expected_return

    def figures(self) -> dict[str, float]:
        return {"optimal": self.optimal, "positions": self.tree.size} | super().figures()


def judge(player: Player) -> Exhaustive:
    assert player.board.solvable
    return (Complete if player.board.listable else Exhaustive)(player)
