"""Everything else, on small and large boards, from Python and as a whole command."""

import tttac
from benchmarks.tools import TTTAC, run, seconds
from tttac.evaluation.exact.mistakes import forced_positions
from tttac.evaluation.match import play_games
from tttac.evaluation.review.judging import review
from tttac.game.formats.notation import format_positions
from tttac.game.record import Record
from tttac.learning.settings import METHODS


def one_board(board):
    for method in METHODS:
        if method != "textbook" or board == "3x3":
            trained = tttac.train(method=method, board=board, seconds=1)
            yield f"{method}, one update", trained.train_seconds / trained.updates
    agent = tttac.train("timed", board=board, seconds=2, overwrite=True).agent
    yield "save", seconds(lambda: agent.save("timed", overwrite=True))
    yield "load", seconds(lambda: tttac.load("timed"))
    texts = format_positions(forced_positions(agent.board, 1000)[0], agent.board)[:1000]
    yield "analyze 1 position", seconds(lambda: agent.analyze(texts[0]))
    yield "analyze 10,000 positions", seconds(lambda: agent.analyze(10 * texts), 1)
    yield "match of 200 games", seconds(lambda: agent.match("lines"), 1)
    if agent.board.solvable:
        yield "exact evaluation", seconds(agent.evaluate, 3)
    yield "eval, whole command", run(TTTAC, "eval", "timed")[1]
    record = Record(agent.board)
    for cells in play_games(agent.player, tttac.load("lines", board).player, 1, 2, 0)[1]:
        record.play(cells[0])
    yield (
        "review of a game",
        seconds(lambda: review(agent.player, record.positions, record.moves), 1),
    )
    if agent.board.classic:
        yield "estimators", seconds(lambda: agent.estimators("." * 9))
        yield "estimators, whole command", run(TTTAC, "estimators", "timed", "." * 9)[1]
        yield "compare, 10 runs of 0.5 s", run(TTTAC, "compare", "a2c", "ppo")[1]


def measure(_options):
    table = {}
    for board in ("3x3", "4x4", "5x8:4", "9x9:5", "20x20:5"):
        for what, taken in one_board(board):
            table.setdefault(what, {"milliseconds": what})[board] = round(1000 * taken, 1)
    return table.values()
