"""`tttac estimators`: the exact bias and variance of each estimator, as tables."""

from typing import Annotated

import typer

from tttac.cli.common import (
    AgentName,
    AsJson,
    BoardText,
    Overwrite,
    option,
    overwrite_suggested,
    print_json,
    print_table,
)
from tttac.cli.plot import PlotFile
from tttac.learning.settings import SPECS

# For each parameter: its heading, the heading of its bias, and that bias's key in the report.
_TABLES = {
    "steps": ("n steps", "bias²", "bias_squared"),
    "lambda": ("λ", "bias²", "bias_squared"),
    "gamma": ("γ, Monte Carlo", "bias² against γ = 1", "undiscounted_bias_squared"),
}


def estimators(
    agent: AgentName,
    position: Annotated[str, typer.Argument(help="As in XO./.X./...")],
    gamma: Annotated[
        str | None, option("gamma", SPECS["gamma"], "By default, the agent's.")
    ] = None,
    board: BoardText = None,
    plot: PlotFile = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Show the exact bias and variance of the estimators."""
    from tttac.evaluation.agents import load
    from tttac.evaluation.estimators import why_a_baseline_hurts
    from tttac.experiments import figures

    with overwrite_suggested():
        figure = None if plot is None else figures.figure_path(plot, overwrite)
    loaded = load(agent, board)
    report = loaded.estimators(position, gamma)  # type: ignore[arg-type]
    if figure:
        figures.plot(report, figure, title=f"Bias and variance: {loaded.name}", overwrite=True)
    if as_json:
        print_json(report)
        return
    print(f"Exact, at γ = {report['gamma']:g}, averaged over the first moves that the agent draws")
    for parameter, (heading, bias_heading, bias) in _TABLES.items():
        table = [[heading, bias_heading, "variance", "total"]]
        for row in report["overall"][parameter]:
            figures_of_row = (row[bias], row["variance"], row[bias] + row["variance"])
            table.append([f"{row[parameter]:g}", *(f"{figure:.5f}" for figure in figures_of_row)])
        print()
        print_table(table)

    table = [["weight on ∇log π", "variance", "bias"]]
    for row in report["gradients"]:
        table.append([row["weight"], f"{row['variance']:.5f}", f"{row['bias']:.5f}"])
    print()
    print_table(table)
    reason = why_a_baseline_hurts(report)
    if reason:
        print(reason)
