"""Sending a run's measurements to a CSV file, TensorBoard or Weights & Biases."""

import csv
import importlib.util
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from tttac.api.session import Listener
from tttac.errors import UserError, quoted
from tttac.learning.history import COLUMNS
from tttac.learning.settings import Settings
from tttac.profiles.files import explained


@contextmanager
def _csv(path: Path, mode: str) -> Iterator[Listener]:
    with explained("write the log", path):
        file = path.open(mode, newline="", encoding="utf-8", buffering=1)
    writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")

    def write(row: dict[str, float]) -> None:
        with explained("write the log", path):
            if file.tell() == 0:
                writer.writeheader()
            writer.writerow(row)

    try:
        yield write
    finally:
        with explained("write the log", path):
            file.close()


@contextmanager
def _tensorboard(folder: Path) -> Iterator[Listener]:
    from torch.utils.tensorboard import SummaryWriter

    with explained("write the log", folder):
        writer = SummaryWriter(str(folder))

    def write(row: dict[str, float]) -> None:
        for name, value in row.items():
            writer.add_scalar(name, value, int(row["updates"]))

    with writer:
        yield write


@contextmanager
def _wandb(project: str, name: str, settings: Settings) -> Iterator[Listener]:
    import wandb

    try:
        run = wandb.init(project=project, name=name, config=settings.in_effect())
    except wandb.Error as error:
        raise UserError(f"wandb: {' '.join(str(error).split())}") from None
    with run:
        yield lambda row: run.log(row, step=int(row["updates"]))


def open_log(
    target: str, name: str, settings: Settings, mode: str
) -> AbstractContextManager[Listener]:
    """`FILE.csv`, `csv`, `tensorboard[:FOLDER]` or `wandb[:PROJECT]`. `mode` opens a CSV file."""
    target = target.strip()
    kind, _, where = target.partition(":")
    kind = kind.lower()
    if kind in ("tensorboard", "wandb") and not importlib.util.find_spec(kind):
        raise UserError(f"logging to {kind} needs an extra package: pip install {kind}")
    if kind == "tensorboard":
        return _tensorboard(Path(where or f"runs/{name}").expanduser())
    if kind == "wandb":
        return _wandb(where or "tttac", name, settings)
    if kind == "csv":
        return _csv(Path(where or f"{name}.csv").expanduser(), mode)
    if target.lower().endswith(".csv"):
        return _csv(Path(target).expanduser(), mode)
    raise UserError(f"log {quoted(target)}: give FILE.csv, tensorboard[:FOLDER] or wandb[:PROJECT]")
