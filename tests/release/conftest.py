"""What users made with tttac 0.4.0. These tests use only the public interface."""

import lzma
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures" / "0.4.0"


@pytest.fixture
def copy_code():
    """Copies a Python file into the working folder, and gives its name there."""

    def copy(name):
        return str(shutil.copy(FIXTURES / f"{name}.py.txt", f"{Path(name).name}.py"))

    return copy


@pytest.fixture
def unpack_profile(home):
    def unpack(name, place=None):
        path = home / (place or f"profiles/{name}.safetensors")
        path.parent.mkdir(parents=True, exist_ok=True)
        compressed = FIXTURES / "profiles" / f"{name}.safetensors.xz"
        path.write_bytes(lzma.decompress(compressed.read_bytes()))
        return path

    return unpack
