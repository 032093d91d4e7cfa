"""`tttac estimators`"""

from collections import defaultdict
from typing import Annotated, Any

import typer

from tttac.cli.common import AgentName, AsJson, BoardText, option, print_json, print_table
from tttac.learning.settings import SPECS


def _averaged(rows: list[dict[str, Any]], key: str, policy: list[float]) -> list[list[str]]:
    totals: dict[float, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for row in rows:
        totals[row[key]][0] += policy[row["cell"]] * row["bias"] ** 2
        totals[row[key]][1] += policy[row["cell"]] * row["variance"]
    return [[f"{x:g}", *(f"{y:.5f}" for y in (*pair, sum(pair)))] for x, pair in totals.items()]


def estimators(
    agent: AgentName,
    position: Annotated[str, typer.Argument(help="As in XO./.X./...")],
    gamma: Annotated[
        str | None, option("gamma", SPECS["gamma"], "By default, the agent's.")
    ] = None,
    board: BoardText = None,
    as_json: AsJson = False,
) -> None:
    """Show the exact bias and variance of the estimators."""
    from tttac.api.agents import load

    found = load(agent, board).estimators(position, gamma)  # type: ignore[arg-type]
    if as_json:
        print_json(found)
        return
    print(f"Exact, at γ = {found['gamma']:g}, averaged over the first moves that the agent draws")
    for title, rows, key in (("n steps", "returns", "steps"), ("λ", "lambda_returns", "lambda")):
        print()
        heading = [title, "bias²", "variance", "total"]
        print_table([heading, *_averaged(found[rows], key, found["policy"])])
    print()
    noise = [[w["weight"], f"{w['variance']:.5f}", f"{w['bias']:.5f}"] for w in found["gradients"]]
    print_table([["weight on ∇log π", "variance", "bias"], *noise])
