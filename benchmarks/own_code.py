"""A user's loss and Model in tttac, beside the same two in a plain PyTorch script; and `check`.

All times are processor time on one thread.
"""

import runpy
import time
from itertools import islice
from pathlib import Path
from statistics import median
from types import SimpleNamespace

import torch
from torch.distributions import Categorical

import tttac
from benchmarks.grading import timed
from benchmarks.tools import FIRST_SEED, typical
from tttac.game.board import CLASSIC, Board
from tttac.game.formats.notation import format_positions
from tttac.game.rules import winning_lines
from tttac.game.tree import game_tree

EXAMPLES = Path(__file__).parents[1] / "examples"
LOSS = runpy.run_path(EXAMPLES / "loss.py")["loss"]
MODEL = runpy.run_path(EXAMPLES / "model.py")["Model"]
SEEDS = range(FIRST_SEED, FIRST_SEED + 3)
PATIENCE = 15  # seconds
POSITIONS = format_positions(game_tree(CLASSIC).positions, CLASSIC)


def plain_script(board, games, seed):
    """Whole games of self-play, and Adam. Yields the model after each update."""
    torch.manual_seed(seed)
    model, lines = MODEL(board), torch.tensor(winning_lines(board)[0])
    optimiser, settings = torch.optim.Adam(model.parameters(), 0.003), SimpleNamespace(gamma=0.9)
    while True:
        boards, plies = torch.zeros(games, board.cells), []
        while len(boards):
            logits, value = model(boards.view(-1, board.rows, board.columns))
            policy = Categorical(logits=logits.masked_fill(boards != 0, -1e30), validate_args=False)
            action = policy.sample()
            boards = boards.scatter(1, action[:, None], 1.0)
            won = (boards[:, lines].sum(1) == board.k).any(1)
            goes_on = ~won & (boards == 0).any(1)
            plies.append((policy.log_prob(action), policy.entropy(), value, won.float(), goes_on))
            boards = -boards[goes_on]
        log_prob, entropy, value, reward, goes_on = map(torch.cat, zip(*plies, strict=True))
        next_value = torch.zeros_like(reward).masked_scatter(goes_on, -value[games:].detach())
        batch = SimpleNamespace(
            log_prob=log_prob, entropy=entropy, value=value, reward=reward, next_value=next_value
        )
        optimiser.zero_grad()
        LOSS(batch, settings).backward()
        optimiser.step()
        yield model


def processor_seconds(job):
    began = time.process_time()
    job()
    return time.process_time() - began


def games_a_second(board, games, updates):
    """The same batches on both sides. tttac's time includes its set-up and its measurements."""
    script = plain_script(Board.parse(board), games, FIRST_SEED)
    next(script)  # loads torch.optim
    plain = processor_seconds(lambda: [next(script) for _ in range(updates)])
    run = {"loss": LOSS, "model": MODEL, "board": board, "batch": games, "device": "cpu"}
    tttac.train(games=1, **run)
    ours = processor_seconds(lambda: tttac.train(games=games * updates, **run))
    return {
        "what": f"games a second on {board}, {games} at once",
        "tttac": round(games * updates / ours),
        "plain script": round(games * updates / plain),
    }


def unbeatable(model):
    boards = torch.tensor(game_tree(CLASSIC).positions.T).float()
    with torch.no_grad():
        logits = model(boards.view(-1, 3, 3))[0].masked_fill(boards != 0, -torch.inf)
    moves = dict(zip(POSITIONS, logits.softmax(1).numpy(), strict=True))
    judged = tttac.judge(moves.__getitem__)
    return judged["unbeatable_as_x"] and judged["unbeatable_as_o"]


def plain_until_unbeatable(seed):
    """Judging is left out of the script's time, though not out of tttac's."""
    script, spent = plain_script(CLASSIC, 512, seed), 0.0
    while spent < PATIENCE:
        began = time.process_time()
        *_, model = islice(script, 20)
        spent += time.process_time() - began
        if unbeatable(model):
            return spent
    return None


def until_unbeatable(seed, **code):
    began = time.process_time()
    trained = tttac.train(until="unbeatable", seed=seed, device="cpu", **code)
    return time.process_time() - began if trained.reached else None


def measure(options):
    torch.set_num_threads(1)
    yield games_a_second("3x3", 512, 40)
    yield games_a_second("10x10:5", 20, 10)
    yield {
        "what": "seconds to unbeatable, loss and Model",
        "tttac": typical(until_unbeatable(seed, loss=LOSS, model=MODEL) for seed in SEEDS),
        "plain script": typical(map(plain_until_unbeatable, SEEDS)),
    }
    for name, code in (("loss", LOSS), ("model", MODEL)):
        times = [until_unbeatable(seed, **{name: code}) for seed in SEEDS]
        yield {"what": f"seconds to unbeatable, {name} alone", "tttac": typical(times)}
        times = [processor_seconds(lambda code=code: tttac.check(code)) for _ in range(5)]
        yield {"what": f"seconds to check the {name}", "tttac": median(times)}
    command = timed("", "check", EXAMPLES / "loss.py")
    yield {"what": "seconds for the whole of tttac check", "tttac": command["processor s"]}
