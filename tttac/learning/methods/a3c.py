"""A3C: the A2C loss, computed by worker processes that never wait for one another.

Each gradient is therefore stale: other workers moved the weights while it was being computed.
The processes are in `tttac/training/workers.py`.
"""

from tttac.learning.method import WITH_ADVANTAGE, Method
from tttac.learning.methods.a2c import loss
from tttac.learning.spec import Spec

METHOD = Method(
    name="a3c",
    summary="A2C by workers that do not wait for one another",
    loss=loss,
    takes=WITH_ADVANTAGE,
    settings={
        "workers": Spec(
            int,
            "Worker processes",
            span=(1, 16),
            default=2,
            explanation="With N workers, a gradient is about N − 1 updates old when it is applied.",
        )
    },
    defaults={"rate": 0.012, "momentum": 0.5, "schedule": 1500},
    defaults_beyond_3x3={"lam": 0.8, "rate": 0.008, "momentum": 0.7},
    asynchronous=True,
    updates_to_climb=125,
)
