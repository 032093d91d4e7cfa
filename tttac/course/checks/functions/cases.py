"""The inputs on which the pure functions are tested, and smaller versions of an input."""

import itertools
import random
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from tttac.learning.code import FUNCTIONS

Case = dict[str, Any]
"""The arguments of one call, by name and in order."""

# The numbers are short, so that a student can follow a case by hand.
_NUMBERS = (-4.0, -3.0, -2.0, -1.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0)
# Equal lengths let a wrong axis go unnoticed by torch, and unequal lengths expose it.
_STEPS_AND_GAMES = [(1, 1), (2, 1), (3, 1), (1, 2), (2, 2), (4, 1), (3, 3), (5, 2), (12, 3)]
_SHAPES_WITH_CELLS = [(1, 2), (1, 3), (2, 2), (2, 3), (3, 3), (4, 9)]
_SHAPES_WITH_OTHER_AXES = [(2,), (3,), (1, 1, 2), (1, 2, 2), (2, 2, 2), (2, 3, 4)]
_VERY_NEGATIVE = -500.0


def cases_of(part: str) -> dict[str, list[Case]]:
    """The cases of each topic. They are the same every time."""
    generator = random.Random(0)
    if part == "q_target":
        return _q_target_cases(generator)
    if "rewards" in FUNCTIONS[part]:
        return _rollout_cases(part, generator)
    return _policy_cases(part, generator)


def _numbers(shape: tuple[int, ...], generator: random.Random) -> Tensor:
    """Along the last axis they all differ, so that there is one best move."""
    rows = torch.Size(shape[:-1]).numel()
    numbers = [generator.sample(_NUMBERS, shape[-1]) for _ in range(rows)]
    return torch.tensor(numbers).reshape(shape)


def _flags(shape: tuple[int, ...], share: float, generator: random.Random) -> Tensor:
    flags = [generator.random() < share for _ in range(torch.Size(shape).numel())]
    return torch.tensor(flags).reshape(shape)


def _legal(shape: tuple[int, ...], generator: random.Random) -> Tensor:
    """Every position has a legal move and a taken cell."""
    legal = _flags(shape, 0.6, generator)
    for row in legal.view(-1, shape[-1]):
        free, taken = generator.sample(range(shape[-1]), 2)
        row[free] = True
        row[taken] = False
    return legal


def _endings(shape: tuple[int, int], generator: random.Random) -> list[Tensor]:
    """Each way in which games can end, or two of the ways if the rollout is large."""
    size = shape[0] * shape[1]
    if size > 3:
        return [_flags(shape, 0.35, generator).float() for _ in range(2)]
    patterns = itertools.product((0.0, 1.0), repeat=size)
    return [torch.tensor(pattern).reshape(shape) for pattern in patterns if any(pattern)]


def _rollout_cases(part: str, generator: random.Random) -> dict[str, list[Case]]:
    def case(dones: Tensor, gamma: float = 0.5, lam: float = 0.8, n: int = 2) -> Case:
        given = {"dones": dones, "gamma": gamma, "lam": lam, "n": n}
        shape = tuple(dones.shape)
        drawn = {
            name: given[name] if name in given else _numbers(shape, generator)
            for name in FUNCTIONS[part]
        }
        return _as_in_a_rollout(drawn)

    cases: dict[str, list[Case]] = {"formula": [], "endings": [], "limits": []}
    for shape in _STEPS_AND_GAMES:
        steps = shape[0]
        no_endings = torch.zeros(shape)
        lengths = [n for n in (1, 2, 3, 7) if n <= steps] if part == "n_step_returns" else [1]
        for n in lengths:
            cases["formula"] += [case(no_endings, gamma, n=n) for gamma in (0.5, 0.9)]
            cases["endings"] += [case(dones, n=n) for dones in _endings(shape, generator)]
        for dones in (no_endings, _endings(shape, generator)[0]):
            cases["limits"] += [case(dones, gamma=0.0), case(dones, gamma=1.0)]
            if part == "gae":
                cases["limits"] += [case(dones, lam=0.0), case(dones, lam=1.0)]
            if part == "n_step_returns":
                cases["limits"] += [case(dones, n=steps + 1), case(dones, n=steps + 20)]
    return cases


def _as_in_a_rollout(case: Case) -> Case:
    """While a game goes on, s′ is the s of the next step. A right answer may rely on that."""
    if "values" not in case:
        return case
    next_values = case["next_values"].clone()
    game_goes_on = case["dones"][:-1] == 0
    next_values[:-1] = torch.where(game_goes_on, case["values"][1:], next_values[:-1])
    return case | {"next_values": next_values}


def _policy_cases(part: str, generator: random.Random) -> dict[str, list[Case]]:
    def case(shape: tuple[int, ...], offset: float = 0.0, epsilon: float = 0.2) -> Case:
        numbers = _numbers(shape, generator) + offset
        legal = _legal(shape, generator)
        if part == "action_distribution":
            return {"logits": numbers, "legal": legal}
        if part == "epsilon_greedy":
            return {"q": numbers, "legal": legal, "epsilon": epsilon}
        weights = _numbers(shape, generator).abs()
        return {"probs": weights / weights.sum(-1, keepdim=True), "q": numbers}

    shapes = _SHAPES_WITH_CELLS * 3
    cases = {
        "formula": [case(shape) for shape in shapes],
        "axes": [case(shape) for shape in _SHAPES_WITH_OTHER_AXES * 2],
    }
    if part == "state_value":
        cases["formula"] += [each | {"probs": _sure(each["q"])} for each in cases["formula"]]
        return cases

    cases["formula"] += [each | {"legal": each["legal"] | True} for each in cases["formula"][:6]]
    cases["extremes"] = [case(shape, _VERY_NEGATIVE) for shape in _SHAPES_WITH_CELLS]
    for shape in _SHAPES_WITH_CELLS:
        tempting = case(shape)
        tempting[FUNCTIONS[part][0]][~tempting["legal"]] = 30.0
        cases["extremes"].append(tempting)
    if part == "epsilon_greedy":
        cases["extremes"] += [case(shape, epsilon=x) for shape in shapes[:6] for x in (0.0, 1.0)]
        cases["ties"] = [each | {"q": each["q"].sign()} for each in cases["formula"]]
    return cases


def _sure(q: Tensor) -> Tensor:
    """A policy that always plays the first cell."""
    probs = torch.zeros_like(q)
    probs[..., 0] = 1
    return probs


def _q_target_cases(generator: random.Random) -> dict[str, list[Case]]:
    def case(dones: Tensor, cells: int, gamma: float = 0.5, offset: float = 0.0) -> Case:
        shape = (*dones.shape, cells)
        return {
            "rewards": _numbers(tuple(dones.shape), generator),
            "next_q": _numbers(shape, generator) + offset,
            "next_legal": _legal(shape, generator),
            "dones": dones,
            "gamma": gamma,
        }

    cases: dict[str, list[Case]] = {"formula": [], "endings": [], "extremes": []}
    for steps, games, cells in [(1, 1, 2), (1, 1, 3), (1, 2, 2), (2, 1, 3), (3, 3, 3), (4, 2, 9)]:
        no_endings = torch.zeros(steps, games)
        cases["formula"] += [case(no_endings, cells, gamma) for gamma in (0.5, 0.5, 0.9, 0.9)]
        for dones in _endings((steps, games), generator):
            full_boards = case(dones, cells)
            full_boards["next_legal"][dones == 1] = False
            cases["endings"] += [case(dones, cells), full_boards]
        cases["extremes"] += [case(no_endings, cells, gamma) for gamma in (0.0, 1.0)]
        cases["extremes"].append(case(no_endings, cells, offset=_VERY_NEGATIVE))
    return cases


def size_of(case: Case) -> int:
    return max(x.numel() for x in case.values() if isinstance(x, Tensor))


def smaller_cases(case: Case) -> Iterator[Case]:
    """The same case without one of its steps, games or cells."""
    tensors = {name: x for name, x in case.items() if isinstance(x, Tensor)}
    shape = max((x.shape for x in tensors.values()), key=len)
    for axis, length in enumerate(shape):
        for removed in range(length if length > 1 else 0):
            kept = torch.tensor([index for index in range(length) if index != removed])
            cut = {name: x.index_select(axis, kept) for name, x in tensors.items() if axis < x.ndim}
            if _is_possible(case | cut):
                yield _as_in_a_rollout(case | cut)


def _is_possible(case: Case) -> bool:
    if "legal" in case:
        return bool(case["legal"].any(-1).all()) and case["legal"].shape[-1] > 1
    if "next_legal" in case:
        return bool((case["next_legal"].any(-1) | (case["dones"] == 1)).all())
    if "probs" in case:
        return bool(((case["probs"].sum(-1) - 1).abs() < 1e-6).all())
    return True
