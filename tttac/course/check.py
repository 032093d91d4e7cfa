"""Checking a user's code without training it: one exercise, or whatever parts it defines."""

import dis
import inspect
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tttac.course.checks.python_errors import with_fix
from tttac.course.checks.verdict import NOT_BEGUN, NOT_TESTED, Finding, Verdict
from tttac.course.exercises import Exercise, exercise_named, exercise_of_file
from tttac.game.board import Board
from tttac.learning.code import PARTS, Code, accepts_arguments_of
from tttac.support.errors import UserCodeError, check_type, printable
from tttac.training.choosing import choose_settings
from tttac.usercode import run_file

__all__ = ["Finding", "Verdict", "check"]


def check(
    code: str | os.PathLike[str] | Callable[..., object] | Code,
    *,
    exercise: str | None = None,
    method: str | None = None,
    board: str | Board | None = None,
) -> Verdict:
    """Say what is wrong with a function, a Model class, or a .py file that defines some.

    With `exercise`, or a file name such as 10_gae.py, the code must be the answer to that exercise.
    `method` is the one that a loss will train under. `board` is the one that a Model is built for.
    """
    asked = None if exercise is None else exercise_named(exercise)
    try:
        if isinstance(code, Code):
            loaded = code
        elif callable(code):
            loaded = Code.of({_part_of(code, asked): code})
        else:
            check_type("code", code, str | os.PathLike, "a .py file, a function or a Model class")
            asked = asked or exercise_of_file(code)
            loaded = _answer_in(code, asked) if asked else Code.from_file(code)
    except UserCodeError as error:
        return Verdict([Finding("runs", False, with_fix(str(error)))])

    findings = []
    for part in asked.parts if asked else loaded.parts:
        if part in loaded.parts:
            findings += _findings(loaded, part, asked, method, board)
        elif callable(code) and asked and loaded.parts[0] in asked.parts:
            note = f"{part}, the other part of this exercise, was not tested."
            findings.append(Finding(NOT_TESTED, True, note))
        else:
            findings.append(_missing(loaded, part))
    if asked is None and not (loaded.has_loss or loaded.has_model):
        note = f"Only {loaded.description} was tested, and not how well an agent learns with it."
        findings.append(Finding(NOT_TESTED, True, note))
    return Verdict(findings)


def _part_of(definition: Callable[..., object], asked: Exercise | None) -> str:
    """Which part a function or a class is meant to be."""
    if isinstance(definition, type) or hasattr(definition, "forward"):
        return "Model"
    name = getattr(definition, "__name__", "")
    if name in PARTS:
        return name
    if asked:
        fitting = [part for part in asked.parts if accepts_arguments_of(part, definition)]
        candidates = fitting or list(asked.parts)
    else:
        candidates = ["loss", *PARTS]
    arguments = tuple(inspect.signature(definition).parameters)
    return next((part for part in candidates if PARTS[part] == arguments), candidates[0])


def _answer_in(file: str | os.PathLike[str], exercise: Exercise) -> Code:
    """The parts of this exercise that the file defines itself. This runs the file."""
    module = run_file(file)
    definitions = {}
    for part in exercise.parts:
        definition = vars(module).get(part)
        is_built_in = str(getattr(definition, "__module__", "")).startswith("tttac.")
        is_of_the_right_kind = callable(definition) and not hasattr(definition, "_parameters")
        if is_of_the_right_kind and not is_built_in:
            definitions[part] = definition
    return Code.of(definitions, printable(Path(str(module.__file__)).name))


def not_begun(part: str) -> Finding:
    message = f"{part} is not begun: write your code in place of `raise NotImplementedError`."
    return Finding(NOT_BEGUN, False, message)


def _missing(code: Code, part: str) -> Finding:
    heading = f"def {part}({', '.join(PARTS[part])})"
    if part == "Model":
        heading = "class Model(nn.Module)"
    message = f"Write {heading}, with exactly this name. {code.name} has none of its own."
    return Finding("missing", False, message)


def _findings(
    code: Code, part: str, asked: Exercise | None, method: str | None, board: str | Board | None
) -> list[Finding]:
    import torch

    from tttac.learning.seeding import seeded

    if _is_only_a_gap(code.definitions[part]):
        return [not_begun(part)]
    findings = []
    try:
        with seeded(0), torch.enable_grad():
            for finding in _check_part(code, part, asked, method, board):
                findings.append(replace(finding, message=with_fix(finding.message)))
    except UserCodeError as error:
        message = str(error)
        if isinstance(error.__cause__, NotImplementedError) and not error.__cause__.args:
            message = f"Finish {part}, and delete the line `raise NotImplementedError`. {message}"
        findings.append(Finding("runs", False, with_fix(message)))
    return findings


def _check_part(
    code: Code, part: str, asked: Exercise | None, method: str | None, board: str | Board | None
) -> Iterator[Finding]:
    from tttac.course.checks.functions import check_function
    from tttac.course.checks.loop import check_loop
    from tttac.course.checks.loss import check_loss
    from tttac.course.checks.model import check_model

    exercise = asked.name if asked else None
    if asked:  # A fault in one part must not be reported again in the other.
        code = replace(code, parts=(part,), definitions={part: code.definitions[part]})
    if part == "loss":
        return check_loss(code, exercise, method)
    if part == "Model":
        settings = choose_settings({"code": code, "method": method, "board": board})
        return check_model(code, settings.board, method, exercise)
    if part == "train":
        return check_loop(code)
    return check_function(code, part)


def _is_only_a_gap(definition: Any) -> bool:
    """Whether it does nothing but raise NotImplementedError, as the exercise's file does."""
    function = vars(definition).get("__init__") if isinstance(definition, type) else definition
    if not inspect.isfunction(function):
        return False
    names = set(function.__code__.co_names) - {"super", "__init__"}
    operations = [instruction.opname for instruction in dis.get_instructions(function)]
    has_statements = any(name.startswith(("STORE", "RETURN")) for name in operations)
    return names == {"NotImplementedError"} and not has_statements
