"""The figures that describe an agent while it learns."""

import numpy as np

from tttac.agent.player import Player
from tttac.analysis.exact import SEATS, Complete, Exhaustive
from tttac.analysis.match import play_match
from tttac.analysis.reference import LinePlayer
from tttac.analysis.truth import policy_values

OPENING = 2
"""Random moves before a game against the line player, which would otherwise repeat itself."""


def exact_figures(judged: Exhaustive, opponent: Player | None, seat: str) -> dict[str, float]:
    """Strength, and on a listable board the critic's mean distance from V^π."""
    if not isinstance(judged, Complete):
        return {f"unbeatable_as_{side}": judged.unbeatable_as(side) for side in SEATS}
    player, tree, (policy, value) = judged.player, judged.tree, judged.opinion
    error = np.abs(value - policy_values(tree, player.valued(policy), player.gamma, opponent))
    if opponent and seat != "both":
        error = error[tree.x_to_move == (seat == "x")]
    return judged.figures() | {"critic_error": float(error.mean())}


def match_figures(player: Player, games: int, seed: int) -> dict[str, float]:
    match = play_match(player, LinePlayer(player.board), games, OPENING, seed)
    return {"score_vs_lines": match.score, "score_margin": match.margin, "score_games": games}
