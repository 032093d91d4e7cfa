"""Packing the installed tttac as a wheel, for a machine such as Colab's that does not have it.

An installed package has no pyproject.toml, so pip cannot build a wheel from it.
"""

import base64
import hashlib
import io
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from tttac import __version__

WHEEL_NAME = f"tttac-{__version__}-py3-none-any.whl"
_PACKAGE = Path(__file__).parent.parent
_INFO = f"tttac-{__version__}.dist-info"
_WHEEL = "Wheel-Version: 1.0\nGenerator: tttac\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel() -> bytes:
    contents = {}
    for path in sorted(_PACKAGE.rglob("[!.]*")):
        if path.is_file() and "__pycache__" not in path.parts:
            contents[path.relative_to(_PACKAGE.parent).as_posix()] = path.read_bytes()

    installed = distribution("tttac")
    # An editable install may have only an .egg-info, which has another name for the metadata.
    metadata = installed.read_text("METADATA") or installed.read_text("PKG-INFO") or ""
    contents[f"{_INFO}/METADATA"] = metadata.encode()
    contents[f"{_INFO}/entry_points.txt"] = (installed.read_text("entry_points.txt") or "").encode()
    contents[f"{_INFO}/WHEEL"] = _WHEEL.encode()
    record = [f"{name},sha256={_digest(data)},{len(data)}" for name, data in contents.items()]
    contents[f"{_INFO}/RECORD"] = "\n".join([*record, f"{_INFO}/RECORD,,"]).encode()

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return packed.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
