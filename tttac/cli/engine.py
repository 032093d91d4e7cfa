"""`tttac engine`"""

from typing import Annotated

import typer

from tttac.cli.arrivals import arrivals
from tttac.cli.common import AgentName


def engine(
    agent: AgentName = "hard+1s",
    seed: Annotated[
        int | None, typer.Option(min=0, help="Repeats its choices among equal moves.")
    ] = None,
) -> None:
    """Play gomoku by the Gomocup protocol, in Piskvork or c-gomoku-cli."""
    from tttac.api.agents import load
    from tttac.api.engine import Engine

    brain = Engine(load(agent), seed)
    for lines in arrivals():
        for line in lines:
            if reply := brain.answer(line):
                print(reply, flush=True)
            if brain.ended:
                return
