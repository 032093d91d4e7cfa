"""Keeping the screen alive while torch loads."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path


def preload_torch() -> None:
    """Call this on a thread before torch is first imported there.

    The import loads torch's libraries with the interpreter locked, which stops the UI thread too.
    A call through ctypes loads the same ones, in the same order, with it unlocked.
    """
    if sys.platform != "linux" or "torch" in sys.modules:
        return
    import ctypes

    spec = find_spec("torch")
    assert spec and spec.origin
    folder, dlopen = Path(spec.origin).parent / "lib", ctypes.CDLL(None).dlopen
    dlopen.restype = ctypes.c_void_p
    if dlopen(bytes(folder / "libtorch_global_deps.so"), os.RTLD_NOW | os.RTLD_GLOBAL):
        dlopen(bytes(folder / "libtorch.so"), os.RTLD_NOW)
