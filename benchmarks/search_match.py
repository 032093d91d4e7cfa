"""This version's search against that of --release FOLDER, which has four times as long to think.

Each opening of --openings FILE is played from both sides, on 15x15:5. The file has Piskvork's
format: a line is `x,y, x,y, …`, counted from the centre, and `#` begins a comment.
Both players count CPU time, so other work on the machine does not shorten their searches.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks.release import started
from tttac.game.board import Board
from tttac.game.record import Record

BOARD = Board(15, 15, 5)
AGENT = "hard+0.15s"
RIVAL = "hard+0.6s"
SERVER = """
import json, sys, time, numpy, tttac
time.perf_counter = time.thread_time
player = tttac.load(sys.argv[1], "15x15:5").player
player.search(numpy.zeros(225, numpy.int8))
for line in sys.stdin:
    began = time.thread_time()
    result = player.search(numpy.array(json.loads(line), numpy.int8))
    print(json.dumps([result.move, result.positions, time.thread_time() - began]), flush=True)
"""


def read_openings(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        if text := line.partition("#")[0].strip():
            numbers = [int(number) + BOARD.rows // 2 for number in text.split(",")]
            yield [y * BOARD.columns + x for x, y in zip(numbers[::2], numbers[1::2], strict=True)]


def play(x, o, opening, positions, seconds):
    """Return the score of X, and add to the positions and the seconds of both servers."""
    record = Record.of(BOARD, opening)
    while not record.over:
        server = x if record.mover == "X" else o
        print(json.dumps(record.position.tolist()), file=server.stdin, flush=True)
        move, searched, taken = json.loads(server.stdout.readline())
        positions[server] += searched
        seconds[server] += taken
        record.play(move)
    return {"X": 1, "O": 0}.get(record.winner, 0.5)


def measure(options):
    if options.release is None or options.openings is None:
        sys.exit("give --release FOLDER, with another version's source, and --openings FILE")
    scores = []
    positions = Counter()
    seconds = Counter()
    with (
        started(Path(__file__).parents[1], "-c", SERVER, AGENT, stdin=subprocess.PIPE) as ours,
        started(options.release.resolve(), "-c", SERVER, RIVAL, stdin=subprocess.PIPE) as theirs,
    ):
        for opening in read_openings(options.openings):
            scores.append(play(ours, theirs, opening, positions, seconds))
            scores.append(1 - play(theirs, ours, opening, positions, seconds))
            yield {
                "games": len(scores),
                "won": scores.count(1),
                "lost": scores.count(0),
                "score, %": 100 * mean(scores),
                "positions/s": round(positions[ours] / seconds[ours]),
                "the release's": round(positions[theirs] / seconds[theirs]),
            }
