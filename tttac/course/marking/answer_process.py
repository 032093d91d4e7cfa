"""What runs in the process that checks a student's answers."""

import math
import os
import random
import sys
import tempfile
import threading
from pathlib import Path
from types import FunctionType, ModuleType

import numpy as np
import psutil
import torch

from tttac.course.check import Finding, Verdict, check
from tttac.usercode.child import seed_generators
from tttac.usercode.limits import FILE_LIMIT


def check_answer(file: Path, exercise: str, scratch_folder: Path) -> tuple[Verdict, bool]:
    """Return the verdict, and whether this process may check another answer."""
    _discard_output()
    _keep_files_in(scratch_folder)
    os.chdir(file.parent)
    _fix_random_numbers()

    owners = _what_the_checks_rely_on()
    attributes_before = [dict(vars(owner)) for owner in owners]
    threads_before = threading.active_count()
    verdict = check(file, exercise=exercise)

    is_reusable = threading.active_count() == threads_before and not psutil.Process().children()
    for owner, before in zip(owners, attributes_before, strict=True):
        for name in _changed_functions(owner, before):
            is_reusable = False
            if name in before and _is_function_from(scratch_folder, vars(owner).get(name)):
                message = f"Do not replace {owner.__name__}.{name}: the checks rely on it."
                verdict = Verdict([Finding("runs", False, message)])
    return verdict, is_reusable


def _what_the_checks_rely_on() -> list[ModuleType | type]:
    """Replacing a function in one of these, such as torch.allclose, could pass a wrong answer."""
    owners: list[ModuleType | type] = [math, np, torch, torch.testing, torch.Tensor, Verdict]
    for name, module in sys.modules.items():
        if name.startswith(("tttac.course.", "tttac.learning.")):
            owners.append(module)
    return owners


def _changed_functions(owner: ModuleType | type, before: dict[str, object]) -> list[str]:
    """The names of the functions that were added, replaced or deleted."""
    names = []
    for name in sorted({*before, *vars(owner)}):
        old = before.get(name)
        new = vars(owner).get(name)
        if old is not new and (callable(old) or callable(new)):
            names.append(name)
    return names


def _is_function_from(folder: Path, value: object) -> bool:
    return type(value) is FunctionType and value.__code__.co_filename.startswith(str(folder))


def _discard_output() -> None:
    nothing = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nothing, 1)
    os.dup2(nothing, 2)


def _keep_files_in(folder: Path) -> None:
    """Files that the code writes to the usual places are deleted with this folder."""
    for variable in ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "TTTAC_HOME"):
        os.environ[variable] = str(folder)
    tempfile.tempdir = str(folder)
    if sys.platform != "win32":
        import resource

        _, hard_limit = resource.getrlimit(resource.RLIMIT_FSIZE)
        if hard_limit == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_LIMIT, hard_limit))


def _fix_random_numbers() -> None:
    """Seed the global generators, and also the generators that the code creates without a seed."""
    seed_generators(0)
    entropy = random.Random(1)
    seed_as_given = random.Random.seed

    def seed(generator: random.Random, a: int | None = None, version: int = 2) -> None:
        seed_as_given(generator, entropy.getrandbits(64) if a is None else a, version)

    def seed_torch() -> int:
        return torch.manual_seed(entropy.getrandbits(32)).initial_seed()

    # NumPy, Gymnasium, `secrets` and `uuid` take their entropy from the two `urandom` functions.
    replacements = [
        (os, "urandom", entropy.randbytes),
        (random, "_urandom", entropy.randbytes),
        (random.Random, "seed", seed),
        (random, "seed", seed.__get__(vars(random)["_inst"])),
        (torch, "seed", seed_torch),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
