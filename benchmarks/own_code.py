"""A student's code in tttac, beside the same code in a plain PyTorch script.

All times are CPU time on one thread. Those of tttac include its set-up and its measurements.
"""

import runpy
from itertools import islice
from statistics import median
from types import SimpleNamespace

import torch
from torch import nn
from torch.distributions import Categorical

import tttac
from benchmarks.tools import FIRST_SEED, REPOSITORY, cpu_seconds, data_folder
from tttac.course.exercises import EXERCISES
from tttac.envs import GameEnv
from tttac.game.board import Board
from tttac.game.rules import winning_lines

LOSS = runpy.run_path(REPOSITORY / "examples" / "loss.py")["loss"]
MODEL = runpy.run_path(REPOSITORY / "examples" / "model.py")["Model"]
SETTINGS = SimpleNamespace(gamma=0.9, rate=0.001)
QUIET = {"device": "cpu", "seed": FIRST_SEED, "progress": False}


def play_whole_games(model, board, games):
    """Return the batch of so many games of self-play."""
    lines = torch.tensor(winning_lines(board)[0])
    boards = torch.zeros(games, board.cells)
    plies = []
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
    return SimpleNamespace(
        log_prob=log_prob, entropy=entropy, value=value, reward=reward, next_value=next_value
    )


def plain_script(board, games, updates):
    torch.manual_seed(FIRST_SEED)
    model = MODEL(board)
    optimiser = torch.optim.Adam(model.parameters(), 0.003)
    for _ in range(updates):
        loss = LOSS(play_whole_games(model, board, games), SETTINGS)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


def compared(what, count, ours, plain):
    """Each side does `count` things. They take turns, and the first turn pays for the imports."""
    turns = [(cpu_seconds(ours), cpu_seconds(plain)) for _ in range(4)][1:]
    our_rate, plain_rate = (count / median(times) for times in zip(*turns, strict=True))
    return {
        "a second": what,
        "tttac": round(our_rate),
        "plain script": round(plain_rate),
        "tttac ÷ script": our_rate / plain_rate,
    }


def loss_and_model(board, games, updates):
    settings = {"loss": LOSS, "model": MODEL, "board": board, "batch": games}
    return compared(
        f"games with a loss and a Model on {board}, {games} at once",
        games * updates,
        lambda: tttac.train(games=games * updates, **settings, **QUIET),
        lambda: plain_script(Board.parse(board), games, updates),
    )


class OneBoard(nn.Module):
    """The loop gives its model one flat board at a time."""

    def __init__(self, model, board):
        super().__init__()
        self.model = model
        self.shape = (1, board.rows, board.columns)

    def forward(self, state):
        logits, values = self.model(torch.as_tensor(state, dtype=torch.float32).view(self.shape))
        return logits[0], values[0]


def whole_loop(games):
    """The course's answers to `network` and `loop`, against a random player."""
    file = data_folder() / "own_loop.py"
    file.write_text(EXERCISES["network"].reference + EXERCISES["loop"].reference, "utf-8")
    code = runpy.run_path(file)

    def ours():
        return tttac.train(code=file, opponent="random", games=games, **QUIET)

    moves = ours().updates

    def plain():
        torch.manual_seed(FIRST_SEED)
        env = GameEnv("3x3", "random")
        model = OneBoard(code["Model"](env.board), env.board)
        for _ in islice(code["train"](model, env, SETTINGS), moves):
            pass

    return compared("moves of a whole loop on 3x3", moves, ours, plain)


def measure(_options):
    torch.set_num_threads(1)
    yield whole_loop(games=300)
    yield loss_and_model("3x3", games=512, updates=30)
    yield loss_and_model("10x10:5", games=20, updates=6)
