"""Figures for slides and reports: what can be plotted, and where it may be written."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tttac.evaluation.agents import Agent, load_stored
from tttac.experiments.comparison import Comparison
from tttac.experiments.quantities import read_quantities
from tttac.learning.settings import flag
from tttac.storage.checkpoint import Checkpoint
from tttac.storage.files import check_writable, write_atomically
from tttac.storage.history import History
from tttac.support.errors import UserError, check_type, quoted
from tttac.support.extras import require
from tttac.support.paths import typed_path
from tttac.training.choosing import non_default_settings
from tttac.training.train import Trained

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_RUNS = 8  # one for each colour
RunToPlot = str | os.PathLike[str] | Agent | Trained
Subject = RunToPlot | Sequence[RunToPlot] | Comparison | dict[str, Any]


def figure_path(typed: object, overwrite: bool) -> Path:
    """Refuse a figure that could not be written, before any work is spent on it."""
    require("matplotlib", "a figure")
    path = typed_path(typed)
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UserError(f"figure {quoted(path.name)}: must end in .png, .svg or .pdf")
    check_writable(path, overwrite)
    return path


def _read_run(run: object) -> tuple[str, Checkpoint]:
    if isinstance(run, str | os.PathLike):
        run = load_stored(run)
    agent = run.agent if isinstance(run, Trained) else run
    if not isinstance(agent, Agent):
        raise UserError(
            f"cannot plot {quoted(type(run).__name__)}: give profiles, runs, a comparison, "
            "or an agent's estimators"
        )
    if not agent.checkpoint or len(agent.checkpoint.history.rows) < 2:
        raise UserError(f"{quoted(agent.name)} has no training history to plot")
    return Path(agent.name).name.removesuffix(".safetensors"), agent.checkpoint


def _labelled(runs: Sequence[tuple[str, Checkpoint]]) -> list[tuple[str, History]]:
    """If runs share a name, as unsaved ones do, each label adds the settings that differ."""
    if len({name for name, _ in runs}) == len(runs):
        return [(name, run.history) for name, run in runs]
    all_choices = [
        {"board": str(run.settings.board)} | non_default_settings(run.settings) for _, run in runs
    ]
    labelled = []
    for (name, run), choices in zip(runs, all_choices, strict=True):
        words = []
        for setting, value in choices.items():
            if any(other.get(setting) != value for other in all_choices):
                words.append(f"{flag(setting)}={value}")
        label = " ".join(words) or run.settings.method
        labelled.append((f"{name}: {label}", run.history))
    return labelled


def plot(
    subject: Subject,
    out: str | os.PathLike[str] | None = None,
    *,
    show: str | Sequence[str] = (),
    title: str | None = None,
    overwrite: bool = False,
) -> "Figure":
    """A matplotlib figure, which is written to `out` (.png, .svg or .pdf) if that is given.

    `subject` is one or more profiles, agents or results of `train`, for their learning curves; the
    result of `compare`; or that of `agent.estimators`. `show` names the quantities of curves.
    """
    check_type("title", title, str | None, "text")
    check_type("overwrite", overwrite, int, "True or False")
    require("matplotlib", "a figure")
    path = None if out is None else figure_path(out, overwrite)
    names = read_quantities(show)
    from tttac.experiments import drawings

    if isinstance(subject, Comparison):
        figure = drawings.comparison(subject, names, title)
    elif isinstance(subject, dict) and "overall" in subject:
        figure = drawings.estimators(subject, title)
    else:
        runs = subject if isinstance(subject, list | tuple) else [subject]
        if not 0 < len(runs) <= MOST_RUNS:
            raise UserError(f"give 1 to {MOST_RUNS} runs to plot")
        figure = drawings.learning_curves(_labelled([_read_run(run) for run in runs]), names, title)
    if path:
        write_atomically(path, figure.as_bytes(path.suffix[1:].lower()))
    return figure
