"""The signals that ask a program to stop. Windows has no SIGHUP."""

import signal

STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
