"""The figures that describe an agent while it learns."""

import numpy as np

from tttac.agent.player import Player
from tttac.analysis.exact import Complete, Exhaustive
from tttac.analysis.match import OPENING, play_match
from tttac.analysis.reference import LinePlayer
from tttac.analysis.truth import policy_values


def critic_error(judged: Complete, opponent: Player | None, seat: str = "both") -> float:
    """The critic's mean distance from V^π, in the positions of the seat that it learned in."""
    player, tree, (policy, value) = judged.player, judged.tree, judged.opinion
    error = np.abs(value - policy_values(tree, player.valued(policy), player.gamma, opponent))
    if opponent and seat != "both":
        error = error[tree.x_to_move == (seat == "x")]
    return float(error.mean())


def exact_figures(judged: Exhaustive, opponent: Player | None, seat: str) -> dict[str, float]:
    """Strength, and on a listable board the critic's error."""
    if not isinstance(judged, Complete):
        return dict(judged.verdicts)
    return judged.figures() | {"critic_error": critic_error(judged, opponent, seat)}


def match_figures(player: Player, games: int, seed: int) -> dict[str, float]:
    match = play_match(player, LinePlayer(player.board), games, OPENING, seed)
    return {"score_vs_lines": match.score, "score_margin": match.margin, "score_games": games}
