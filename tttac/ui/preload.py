"""Loading torch's libraries early. Without this, the screen freezes while torch is imported."""

import os
import sys
import threading
from importlib.util import find_spec
from pathlib import Path

# A second thread's `CDLL` would hold the GIL while it waits for the first thread's libraries.
_one_at_a_time = threading.Lock()


def preload_torch() -> None:
    """Call this on a thread before torch is first imported there.

    The import loads torch's libraries while it holds the GIL, which stops the UI thread too.
    A call through ctypes loads the same ones, in the same order, and releases the GIL.
    """
    if sys.platform != "linux" or "torch" in sys.modules:
        return
    import ctypes

    spec = find_spec("torch")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "lib"
    with _one_at_a_time:
        dlopen = ctypes.CDLL(None).dlopen
        dlopen.restype = ctypes.c_void_p
        if dlopen(bytes(folder / "libtorch_global_deps.so"), os.RTLD_NOW | os.RTLD_GLOBAL):
            dlopen(bytes(folder / "libtorch.so"), os.RTLD_NOW)
