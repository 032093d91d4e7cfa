"""A3C: the A2C loss, computed by worker processes that never wait for one another.

Each gradient is therefore stale: other workers moved the weights while it was being computed.
`tttac.learning.workers` has the processes.
"""

from tttac.learning.methods.a2c import losses

__all__ = ["losses"]
