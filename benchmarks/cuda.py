"""Training on a CUDA GPU beside the CPU, each with its own default settings."""

import torch

import tttac
from benchmarks.tools import FIRST_SEED

BOARDS = ["4x4", "6x7:4", "7x8:5", "15x15:5"]
SECONDS = 10


def one_run(board, device):
    trained = tttac.train(board=board, seed=FIRST_SEED, seconds=SECONDS, device=device)
    settings = trained.agent.checkpoint.settings
    moves = trained.updates * settings.batch * settings.moves_per_update
    return {
        "batch": settings.batch,
        "games/s": round(trained.games / trained.train_seconds),
        "moves/s": round(moves / trained.train_seconds),
        "score": trained.agent.match("lines", games=400, seed=FIRST_SEED).score,
    }


def measure(options):
    tttac.train(board="4x4", games=1, device="cuda")  # the GPU's libraries load once
    for board in options.boards or BOARDS:
        for device in ("cpu", "cuda"):
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()
            row = {"board": board, "device": device} | one_run(board, device)
            if device == "cuda":
                row["GPU MB"] = torch.cuda.max_memory_reserved() >> 20
            yield row
