"""Drawing learning curves, comparisons and estimators. This module imports matplotlib."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from tttac.evaluation.estimators import why_a_baseline_hurts
from tttac.experiments.comparison import Comparison
from tttac.experiments.quantities import VS_LINES, Quantity, quantity_named
from tttac.storage.history import History
from tttac.support.errors import UserError
from tttac.support.tables import short_count

# Colour-blind readers can tell Okabe and Ito's colours apart. The dashes are for grey print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c8c8c")
_DASHES = ("-", "--", "-.", ":")
_PANEL_WIDTH = 4.4  # inches
_CHARACTERS_AN_INCH = 11.5


class CaptionedFigure(Figure):
    """Panels under a title, with a caption. It needs no pyplot, and so works on any thread."""

    def arrange(self, title: str, caption: Sequence[str], panels: int) -> list[Axes]:
        rows = 2 if panels == 4 else 1
        columns = panels // rows
        width = max(_PANEL_WIDTH * columns, 7)
        characters = int(width * _CHARACTERS_AN_INCH)
        lines = [line for text in caption for line in textwrap.wrap(_escaped(text), characters)]
        self.set_size_inches(width, 1 + 3.1 * rows + 0.2 * len(lines))
        self.set_layout_engine("constrained", w_pad=0.1, h_pad=0.08)
        heading = textwrap.fill(_escaped(title), characters * 2 // 3)
        self.suptitle(heading, fontsize=14, fontweight="bold", x=0.012, ha="left")
        if lines:
            self.supxlabel("\n".join(lines), fontsize=10, x=0.012, ha="left", linespacing=1.4)
        axes: list[Axes] = list(self.subplots(rows, columns, squeeze=False).flat)
        for panel in axes:
            panel.spines[["top", "right"]].set_visible(False)
            panel.grid(alpha=0.25)
            panel.set_axisbelow(True)
        return axes

    def as_bytes(self, kind: str) -> bytes:
        data = io.BytesIO()
        self.savefig(data, format=kind, dpi=200)
        return data.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """How a notebook shows it."""
        return self.as_bytes("png"), {"width": int(80 * self.get_figwidth())}


def _escaped(text: object) -> str:
    """Without this, matplotlib would take text between two dollar signs for mathematics."""
    return str(text).replace("$", r"\$")


def _tick_label(count: float) -> str:
    """Ticks such as 12,500 and 0.125 would be wrong if `short_count` rounded them."""
    is_round = float(f"{count:.2g}") == count
    return short_count(count) if is_round else f"{count:,.10g}"


def _style(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index], "linestyle": _DASHES[index % len(_DASHES)], "linewidth": 2}


def _label_curves(panel: Axes, quantity: Quantity, x_label: str) -> None:
    heading = quantity.axis[0].upper() + quantity.axis[1:].replace("V^π", r"V$^\pi$")
    panel.set_title(heading, loc="left", fontsize=11)
    panel.set_xlabel(x_label)
    panel.xaxis.set_major_formatter(FuncFormatter(lambda count, _: _tick_label(count)))
    panel.margins(x=0)
    if quantity.from_zero:
        panel.set_ylim(bottom=-0.02 * panel.get_ylim()[1])


def _legend(panel: Axes, lines: Sequence[Any], labels: Sequence[str]) -> None:
    wrapped = [textwrap.fill(_escaped(label), 36) for label in labels]
    panel.legend(lines, wrapped, fontsize=9.5, framealpha=0.85, edgecolor="none")


def _checked(quantities: Sequence[Quantity], measured: Sequence[Quantity]) -> list[Quantity]:
    if missing := [quantity.heading for quantity in quantities if quantity not in measured]:
        raise UserError(f"{missing[0]} was not measured, so it cannot be plotted")
    if not quantities:
        raise UserError("nothing that was asked for was measured, so it cannot be plotted")
    return list(quantities)


def learning_curves(
    runs: Sequence[tuple[str, History]], names: Sequence[str], title: str | None
) -> CaptionedFigure:
    histories = [history for _, history in runs]
    wanted = [
        quantity_named(x, histories) for x in names or ("strength", "critic_error", "entropy")
    ]
    measured = [x for x in wanted if any(np.isfinite(x.series(run)).any() for run in histories)]
    quantities = _checked(wanted if names else measured, measured)
    strength_is_shown = any(quantity.column == "strength" for quantity in wanted)
    if strength_is_shown and len({"optimal" in history.latest for history in histories}) > 1:
        raise UserError("these runs' boards measure strength in different ways: plot them apart")
    games = np.concatenate([history.column("games") for history in histories])
    first = games[games > 0].min(initial=games.max())
    logarithmic = games.max() > 100 * first  # Otherwise the early rise is not visible.
    figure = CaptionedFigure()
    caption = []
    if VS_LINES in quantities:
        caption.append("The shade is each match's 95% interval.")
    if strength_is_shown and any(history.milestones for history in histories):
        caption.append("○ first unbeatable      ★ first perfect")
    panels = figure.arrange(title or "Learning curves", caption, len(quantities))
    for panel, quantity in zip(panels, quantities, strict=True):
        lines = [_draw_run(panel, quantity, run, index) for index, run in enumerate(histories)]
        if logarithmic:
            decades = 10 ** np.arange(int(np.log10(first)), int(np.log10(games.max())) + 1)
            panel.set_xscale("symlog", linthresh=decades[0], linscale=0.5)
            panel.set_xticks([0, *decades])
        panel.set_xlim(0, games.max())
        _label_curves(panel, quantity, "games, on a log scale" if logarithmic else "games")
        if panel is panels[0]:
            _legend(panel, lines, [name for name, _ in runs])
    return figure


def _draw_run(panel: Axes, quantity: Quantity, history: History, index: int) -> Any:
    values = quantity.series(history)
    known = np.isfinite(values)
    games = history.column("games")[known]
    values = values[known]
    (line,) = panel.plot(games, values, **_style(index))
    if quantity.column == "strength" and known.any():
        margin = 100 * np.nan_to_num(history.column("score_margin"))[known]  # a match's interval
        low = (values - margin).clip(min=0)
        high = (values + margin).clip(max=100)
        panel.fill_between(games, low, high, color=_COLOURS[index], alpha=0.15, linewidth=0)
        for goal, when in history.milestones.items():
            mark = {"marker": "*", "ms": 13} if goal == "perfect" else {"marker": "o", "mfc": "w"}
            panel.plot(when.games, np.interp(when.games, games, values), c=_COLOURS[index], **mark)
    return line


def comparison(result: Comparison, names: Sequence[str], title: str | None) -> CaptionedFigure:
    if not result.trials:
        raise UserError("there are no results to plot yet")
    wanted = [result.quantity(name) for name in names or result.about]
    measured = [quantity for quantity in wanted if result.figures(quantity.column)]
    quantities = _checked(wanted if names else measured, measured)
    method = f"{result.extent}: the median seed, shaded from the lowest to the highest."
    if averaged := [quantity.heading for quantity in quantities if quantity.is_noisy]:
        method += f" The figures for {' and '.join(averaged)} are means over the run."
    figure = CaptionedFigure()
    caption = [*(result.finding_about(quantity.column) for quantity in quantities), method]
    caption += result.settings_in_words
    panels = figure.arrange(title or result.title or "Comparison", caption, len(quantities))
    for panel, quantity in zip(panels, quantities, strict=True):
        lines = []
        for arm in result.begun:
            spent, median, low, high = result.curve(arm, quantity.column)
            style = _style(result.arms.index(arm))
            lines += panel.plot(spent, median, **style)
            panel.fill_between(spent, low, high, color=style["color"], alpha=0.15, linewidth=0)
        _label_curves(panel, quantity, "games" if result.unit == "games" else "seconds of learning")
        if not quantity.from_zero:
            top = max(
                result.curve(arm, quantity.column).high.max()
                for arm in result.figures(quantity.column)
            )
            floor = result.floor(quantity.column)
            panel.set_ylim(floor, top + 0.04 * (top - floor))
        if panel is panels[-1]:
            _legend(panel, lines, [result.labels[arm] for arm in result.begun])
    return figure


def estimators(report: dict[str, Any], title: str | None) -> CaptionedFigure:
    gamma = report["gamma"]
    steps = report["overall"]["gamma"][0]["steps"]
    is_monte_carlo = steps == len(report["overall"]["steps"])
    return_name = "Monte Carlo" if is_monte_carlo else f"{steps}-step"
    caption = [
        f"Exact, from {report['position']}, averaged over the first moves that the agent draws. "
        "Bias is against the true return at the same γ, unless it says otherwise.",
        why_a_baseline_hurts(report) or "",
    ]
    figure = CaptionedFigure()
    *curves, bars = figure.arrange(title or "Bias and variance of the estimators", caption, 4)
    words = {
        "steps": (f"n-step return, γ = {gamma:g}", "n: from TD to Monte Carlo"),
        "lambda": (f"λ-return, γ = {gamma:g}", "λ: from TD to Monte Carlo"),
        "gamma": (f"{return_name} return, by discount", "γ"),
    }
    for panel, (parameter, (heading, axis)) in zip(curves, words.items(), strict=True):
        rows = report["overall"][parameter]
        labels = {"variance": "variance", "bias_squared": "bias²"}
        if parameter == "gamma":
            labels["undiscounted_bias_squared"] = "bias² against γ = 1"
        for index, (key, label) in enumerate(labels.items()):
            x = [row[parameter] for row in rows]
            y = [row[key] for row in rows]
            panel.plot(x, y, label=label, marker="o", markersize=3.5, **_style(index))
        panel.set_title(heading, loc="left", fontsize=11)
        panel.set_xlabel(axis)
        panel.set_ylim(top=max(panel.get_ylim()[1], 0.001))  # This hides rounding errors.
        panel.set_ylim(bottom=-0.03 * panel.get_ylim()[1])
        panel.legend(fontsize=9.5, framealpha=0.85, edgecolor="none")
    curves[0].xaxis.set_major_locator(MaxNLocator(integer=True))
    noises = report["gradients"]
    weights = [noise["weight"] for noise in noises]
    variances = [noise["variance"] for noise in noises]
    drawn = bars.bar(weights, variances, color=_COLOURS[0])
    bars.bar_label(drawn, fmt="%.3f", padding=2)
    bars.set_title("Variance of w · ∇log π", loc="left", fontsize=11)
    bars.set_xlabel(f"the weight w; only δ is biased, by {noises[-1]['bias']:.3f}")
    bars.set_ylim(0, max(1.12 * max(variances), 0.001))
    bars.grid(False, axis="x")
    return figure
