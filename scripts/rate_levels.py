"""Measure the levels' Elo ratings by matches, and write the file that the app reads."""

import json
import math
from itertools import pairwise

from tttac.evaluation.match import match_between, usual_opening
from tttac.game.board import Board
from tttac.storage.agents_by_name import built_in
from tttac.storage.levels import RATINGS_FILE, SEARCHING_LEVEL, board_kind
from tttac.storage.names import LADDER

BOARDS = ["3x3", "4x4", "4x5:3", "7x7:4", "9x9:5", "15x15:5", "13x13:6"]  # one of each kind
GAMES = 400
SEARCH_GAMES = 80
LEVEL1_RATING = 400


def score(name: str, rival: str, board: Board) -> float:
    games = SEARCH_GAMES if name == SEARCHING_LEVEL else GAMES
    player = built_in(name, board).player
    rival_player = built_in(rival, board).player
    return match_between(player, rival_player, games, usual_opening(board), seed=0).score


def elo_difference(score: float) -> float:
    """Return the difference in rating that predicts a score. 400 points mean odds of 10 to 1."""
    score = min(max(score, 0.01), 0.99)
    return 400 * math.log10(score / (1 - score))


def ratings_on(board: Board) -> dict[str, int]:
    ratings = {LADDER[0]: float(LEVEL1_RATING)}
    scores = []
    for weaker, stronger in pairwise(LADDER):
        scores.append(score(stronger, weaker, board))
        # Between levels of equal strength, chance must not put the ratings in the wrong order.
        ratings[stronger] = ratings[weaker] + max(elo_difference(scores[-1]), 0)
    print(f"{board!s:8}", *(f"{each:4.0%}" for each in scores), flush=True)

    if board.classic:  # Here these two are not rungs. Each is rated by its most even match.
        for name in "easy", "medium":
            differences = {rung: elo_difference(score(name, rung, board)) for rung in LADDER}
            rung = min(differences, key=lambda rung: abs(differences[rung]))
            ratings[name] = ratings[rung] + differences[rung]
    return {name: round(rating) for name, rating in ratings.items()}


def main() -> None:
    print("The score of level2 to level10, each against the level below it:")
    boards = [Board.parse(text) for text in BOARDS]
    ratings = {board_kind(board): ratings_on(board) for board in boards}
    RATINGS_FILE.write_text(json.dumps(ratings, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
