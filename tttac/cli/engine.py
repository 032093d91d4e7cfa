"""`tttac engine`"""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from tttac.cli.common import AgentName
from tttac.cli.stdin import read_lines

_SECONDS_TO_REPORT_A_BAD_AGENT = 5


def engine(
    agent: AgentName = "hard+1s",
    seed: Annotated[
        int | None, typer.Option(min=0, help="Repeats its choices among equal moves.")
    ] = None,
) -> None:
    """Play gomoku by the Gomocup protocol, in Piskvork or c-gomoku-cli."""
    from tttac.engine.agent_process import AgentProcess
    from tttac.engine.protocol import Engine

    def send_message(message: str) -> None:
        print(f"MESSAGE {message}", flush=True)

    with _output_diverted():  # The new process inherits the diverted output.
        process = AgentProcess(agent, seed, send_message)
    with closing(process):
        process.wait_until_loaded()
        protocol = Engine(process)
        for lines in read_lines():
            for line in lines:
                if reply := protocol.answer(line):
                    print(reply, flush=True)
                if protocol.ended:
                    return
        process.wait_until_loaded(time.monotonic() + _SECONDS_TO_REPORT_A_BAD_AGENT)


@contextmanager
def _output_diverted() -> Iterator[None]:
    """Diverts descriptors 1 and 2. Piskvork takes whatever is written to either for a reply."""
    with _open_agent_output() as output, ExitStack() as undo:
        for descriptor in (1, 2):
            original = os.dup(descriptor)
            undo.callback(os.close, original)
            undo.callback(os.dup2, original, descriptor)
            os.dup2(output.fileno(), descriptor)
        yield


def _open_agent_output() -> BinaryIO:
    from tttac.storage.files import home

    if os.isatty(2):
        return os.fdopen(os.dup(2), "wb")
    log = home() / "engine.log"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_bytes(b"")
        return log.open("ab")  # Two engines may share it.
    except OSError:
        return Path(os.devnull).open("wb")
