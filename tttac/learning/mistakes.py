"""Sentences that give the fix for the usual errors in a user's loss or Model."""

import difflib
import inspect
from dataclasses import fields
from types import CodeType
from typing import Any

from tttac.learning.batch import Batch
from tttac.learning.settings import Settings
from tttac.support.errors import UserCodeError
from tttac.usercode import place_of


class NeedsQError(UserCodeError):
    """The loss reads Q, under a method that has none."""


class NeedsLambdaError(UserCodeError):
    """The loss reads `settings.lam`, which is None."""


# Words from an error of torch's, and what to do about it.
_FIXES = {
    "is only implemented on integer and Boolean": (
        "write 1 - batch.done in place of ~batch.done, or use batch.done.bool(). "
        "done holds the floats 0 and 1"
    ),
    "where expected condition to be a boolean": (
        "give torch.where a condition such as batch.done.bool(). done holds the floats 0 and 1"
    ),
    "Boolean value of Tensor with more than one": (
        "replace the if, min() or max() with a factor such as (1 - batch.done), torch.where or "
        "torch.min. A field holds many moves at once, so it is not simply true or false"
    ),
    "Expected more than 1 value per channel": (
        "replace BatchNorm with nn.LayerNorm, or choose a method that learns from many games, "
        "such as a2c. BatchNorm cannot train on a single board"
    ),
}
_USUAL_FIELD_NAMES = {
    "logp": "log_prob",
    "state": "boards",
    "states": "boards",
    "obs": "boards",
    "mask": "legal",
    "probs": "distribution.probs",
}


def with_fix(error: UserCodeError) -> UserCodeError:
    """The same error as a sentence that gives the fix, if it is a usual one."""
    cause = error.__cause__
    if cause is None:
        return error
    if isinstance(cause, AttributeError) and isinstance(cause.obj, Batch) and cause.name:
        return UserCodeError(f"{place_of(cause)}: {_fix_for_field(cause.name)}")
    for words, fix in _FIXES.items():
        if words in str(cause):
            return UserCodeError(f"{place_of(cause)}: {fix}")
    return error


def with_fix_for_loss(error: UserCodeError, loss: Any, settings: Settings) -> UserCodeError:
    cause = error.__cause__
    if cause and (isinstance(cause, AssertionError) or "NoneType" in str(cause)):
        names = names_used_by(loss)
        if names & {"q", "q_values"} and not settings.heads.q:
            return NeedsQError(
                f"{place_of(cause)}: add --method q-critic or --method q-learning. This loss "
                f"reads batch.q or batch.q_values, and {settings.method} has no Q"
            )
        if "lam" in names and settings.lam is None and "NoneType" in str(cause):
            return NeedsLambdaError(
                f"{place_of(cause)}: add --lambda 0.95, under a method such as a2c or ppo. "
                "This loss reads settings.lam, which is None without that flag"
            )
    return with_fix(error)


def _fix_for_field(name: str) -> str:
    known = [field.name for field in fields(Batch)] + ["legal", "distribution"]
    problem = f"A Batch has no field called {name}"
    if name.startswith("adv"):
        return f"compute the advantage, as in batch.target - batch.value. {problem}"
    if name == "gamma":
        return f"write settings.gamma. {problem}"
    usual = _USUAL_FIELD_NAMES.get(name)
    matches = [usual] if usual else difflib.get_close_matches(name, known, n=1)
    if matches:
        return f"write batch.{matches[0]}. {problem}"
    return f"use log_prob, entropy, value, reward, done, next_value, returns or target. {problem}"


def advice_on_lost_gradient(loss: Any) -> str | None:
    """If the loss seems to copy numbers out of their tensors, how to keep the gradient."""
    if names_used_by(loss) & {"tensor", "Tensor", "FloatTensor", "item", "tolist", "numpy"}:
        return (
            "use torch.stack or the tensors themselves, because torch.tensor([…]), .item() and "
            "NumPy copy the numbers, and that cuts the graph"
        )
    return None


def names_used_by(function: Any) -> set[str]:
    """The attributes and global names in a function, and in those of its file that it calls."""
    if not inspect.isfunction(function):
        return set()
    names: set[str] = set()
    waiting = [function.__code__]
    while waiting:
        code = waiting.pop()
        waiting += [x for x in code.co_consts if isinstance(x, CodeType)]
        for name in set(code.co_names) - names:
            names.add(name)
            helper = function.__globals__.get(name)
            if inspect.isfunction(helper) and helper.__globals__ is function.__globals__:
                waiting.append(helper.__code__)
    return names
