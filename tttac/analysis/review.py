"""Looking back over a game."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tttac.agent.player import Player
from tttac.game.arrays import Host
from tttac.game.proof import Prover
from tttac.game.rules import x_to_move

OUTCOMES = {1: "win", 0: "draw", -1: "loss"}


class Verdict(NamedTuple):
    """One move. Outcomes are for its player, and None where they could not be proved."""

    could_have: int | None
    got: int | None
    better: int | None  # a cell that would have kept the outcome, after a blunder

    @property
    def blunder(self) -> bool:
        return self.better is not None


class Review(NamedTuple):
    verdicts: list[Verdict]
    critic: Host  # the critic's value before each move, for X
    exact: Host  # the outcome of perfect play there, for X; NaN where unproved


def review(
    player: Player,
    positions: Sequence[Host],
    moves: Sequence[int],
    seconds: float = 1.5,
    cancelled: Callable[[], bool] = bool,
) -> Review:
    """A move is a blunder only where it is proved to have changed the outcome."""
    search, verdicts = Prover(player.board), []
    before = np.stack(positions[: len(moves)], 1)
    for ply in reversed(range(len(moves))):  # late proofs are quick, and help the earlier ones
        proofs, best = search.solve(before[:, ply], seconds / min(len(moves), 30), cancelled)
        played = proofs.get(moves[ply])
        top = max(proofs, key=lambda cell: proofs[cell].value(0.5), default=None)
        worse = played is not None and top is not None and played.outcome < proofs[top].outcome
        outcomes = [None if proof is None else proof.outcome for proof in (best, played)]
        verdicts.append(Verdict(outcomes[0], outcomes[1], top if worse else None))
    verdicts.reverse()
    for_x = np.where(x_to_move(before), 1, -1)
    exact = np.array([verdict.could_have for verdict in verdicts], float)
    return Review(verdicts, for_x * player.think(before).value, for_x * exact)
