"""Checking a pure function: it must give the learner's own results on many small inputs."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Categorical

from tttac.course.checks.functions.cases import Case, cases_of, size_of, smaller_cases
from tttac.course.checks.functions.gradients import GRADIENT_CHECKS
from tttac.course.checks.functions.slips import FIXES_FOR_ERRORS, SLIPS
from tttac.course.checks.verdict import Finding
from tttac.learning.algorithm import BUILT_IN_ALGORITHM
from tttac.learning.code import Code
from tttac.learning.guards import checked_definition, describe
from tttac.support.errors import UserCodeError
from tttac.usercode import UserCode

# For each topic: when its cases arise, and the advice if no usual mistake explains the fault.
_TOPICS = {
    "formula": ("in ordinary cases", "Compare your code with the formula, on the case below."),
    "endings": ("where a game ends", "Check what your code does where dones is 1."),
    "limits": (
        "at the limits of its range",
        "Check your code at the limit that is shown here.",
    ),
    "axes": (
        "with other leading axes",
        "Use dim=-1 for the cells, so that any axes can come first.",
    ),
    "extremes": ("with extreme numbers", "Mask with -torch.inf. Check the extreme numbers below."),
    "ties": ("when moves are equally good", "Give 1 − ε only once in total, even if moves tie."),
}


def check_function(code: Code, part: str) -> Iterator[Finding]:
    """One finding for each topic. The first one explains the smallest case that is wrong."""
    answer = _UserFunction(code, part)
    cases = cases_of(part)
    ordinary = max(cases["formula"], key=size_of)
    result = answer.result(ordinary)
    if not isinstance(result, Tensor):
        yield Finding("runs", False, _fix_for_no_result(part, result))
        return

    first_faults = {}
    for topic, of_topic in cases.items():
        for case in sorted(of_topic, key=size_of):
            if not answer.is_right(case):
                first_faults[topic] = case
                break
    all_cases = [case for of_topic in cases.values() for case in of_topic]
    if first_faults and all(_is_constant(answer, case) for case in all_cases):
        advice = f"Compute the result from the formula. {part} does not use its inputs yet."
        yield Finding("constant", False, _explanation(answer, ordinary, advice))
        return

    explained = min(first_faults, key=lambda topic: size_of(first_faults[topic]), default=None)
    if explained:
        advice = _usual_fix(answer, cases) or _TOPICS[explained][1]
        yield Finding(explained, False, _explanation(answer, first_faults[explained], advice))
    for topic in cases:
        when = _TOPICS[topic][0]
        if topic not in first_faults:
            yield Finding(topic, True, f"{part} is right {when}.")
        elif topic != explained:
            yield Finding(topic, False, f"{part} is also wrong {when}.")
    if result.shape == answer.expected(ordinary).shape and "formula" in first_faults:
        yield Finding("shape", True, f"{part} gives the right shape for a batch.")

    if part in GRADIENT_CHECKS and "formula" not in first_faults:
        with UserCode(part, answer.function):
            finding = GRADIENT_CHECKS[part](answer.function)
        yield finding


class _UserFunction:
    """A user's function, beside the learner's own."""

    def __init__(self, code: Code, part: str) -> None:
        self.part = part
        self.function = checked_definition(code, part)

    def result(self, case: Case) -> Any:
        """A tensor, or else the error or the wrong thing. For a policy, it is the probabilities."""
        arguments = [x.clone() if isinstance(x, Tensor) else x for x in case.values()]
        if self.part == "state_value":  # The learner passes these with gradients.
            arguments = [x.requires_grad_().clone() for x in arguments]
        try:
            with UserCode(self.part, self.function):
                result = self.function(*arguments)
                if self.part == "action_distribution":
                    result = result.probs if isinstance(result, Categorical) else describe(result)
        except UserCodeError as error:
            if isinstance(error.__cause__, NotImplementedError):
                raise
            return error
        return result.detach() if isinstance(result, Tensor) else result

    def expected(self, case: Case) -> Tensor:
        result = getattr(BUILT_IN_ALGORITHM, self.part)(*case.values())
        expected: Tensor = result.probs if isinstance(result, Categorical) else result
        return expected

    def is_right(self, case: Case) -> bool:
        result = self.result(case)
        expected = self.expected(case)
        if _agree(result, expected):
            return True
        if self.part == "epsilon_greedy":
            return _is_another_rule_for_ties(result, expected, case)
        if self.part == "action_distribution" and case["logits"].min() < -100:
            # The formula with exp() is right too, although it underflows here in 32 bits.
            return _agree(self.result(case | {"logits": case["logits"].double()}), expected)
        return False


def _agree(result: object, expected: Tensor) -> bool:
    if not isinstance(result, Tensor) or result.shape != expected.shape:
        return False
    return torch.allclose(result.double(), expected.double(), 1e-4, 1e-4, equal_nan=True)


def _is_constant(answer: _UserFunction, case: Case) -> bool:
    """Whether it returns an argument as it is, or the same result for other numbers."""
    result = answer.result(case)
    if not isinstance(result, Tensor):  # A constant of one shape may crash on other inputs.
        return True
    tensors = {name: x for name, x in case.items() if isinstance(x, Tensor)}
    if any(_agree(result, x) for x in tensors.values()):
        return True
    numbers = tensors.keys() - {"dones", "legal", "next_legal", "probs"}
    return _agree(answer.result(case | {name: 0.3 - case[name] for name in numbers}), result)


def _is_another_rule_for_ties(result: object, expected: Tensor, case: Case) -> bool:
    """The best moves may share 1 − ε in any way."""
    if not isinstance(result, Tensor) or result.shape != expected.shape:
        return False
    legal = case["legal"]
    random_share = case["epsilon"] * legal / legal.sum(-1, keepdim=True)
    greedy_share = result - random_share
    is_best = expected > random_share + 1e-6
    allowed_share = greedy_share.clamp(min=0) * is_best
    return _agree(greedy_share, allowed_share) and _agree(result.sum(-1), expected.sum(-1))


def _usual_fix(answer: _UserFunction, cases: dict[str, list[Case]]) -> str | None:
    """The fix for the usual mistake that gives the same results as the user's function."""
    compared = [case for topic in cases.keys() - {"ties", "axes"} for case in cases[topic]]
    results = [(case, answer.result(case)) for case in compared]
    results = [(case, result) for case, result in results if isinstance(result, Tensor)]
    if all(_agree(result, answer.expected(case)) for case, result in results):
        return None

    def explains(slip: Callable[..., Tensor]) -> bool:
        return all(_agree(result, slip(*case.values())) for case, result in results)

    return next((fix for fix, slip in SLIPS[answer.part] if explains(slip)), None)


def _fix_for_no_result(part: str, result: object) -> str:
    if isinstance(result, UserCodeError):
        fixes = [fix for words, fix in FIXES_FOR_ERRORS.items() if words in str(result)]
        return " ".join([*fixes[:1], str(result)])
    if part == "action_distribution":
        return f"Return a Categorical(logits=...). {part} returned {result}."
    if isinstance(result, list):
        return f"Join the rows with torch.stack. {part} must return a tensor, and not a list."
    return f"Return one torch tensor. {part} returned {describe(result)}."


def _explanation(answer: _UserFunction, case: Case, advice: str) -> str:
    while smaller := next((x for x in smaller_cases(case) if not answer.is_right(x)), None):
        case = smaller
    result = answer.result(case)
    expected = answer.expected(case)
    rows = {name: x for name, x in case.items() if isinstance(x, Tensor)} | {"expected": expected}
    if isinstance(result, Tensor):
        rows["yours"] = result
        if result.shape != expected.shape:
            advice = _fix_for_shape(result, expected)
    else:
        advice = _fix_for_no_result(answer.part, result)

    arguments = [name if name in rows else f"{name}={x:g}" for name, x in case.items()]
    lines = [advice, "The smallest case that is wrong:", f"{answer.part}({', '.join(arguments)})"]
    lines += [f"  {name:12}{_formatted(x.tolist())[:200]}" for name, x in rows.items()]
    return "\n".join(lines)


def _fix_for_shape(result: Tensor, expected: Tensor) -> str:
    if result.numel() > expected.numel():
        cause = "Look for a missing sum, or for two shapes that broadcast."
    elif result.ndim > expected.ndim:
        cause = "Look for a keepdim=True or an unsqueeze."
    else:
        cause = "Look for a squeeze, or for a sum, mean or max over the wrong axis."
    return f"Return the shape {tuple(expected.shape)} here, and not {tuple(result.shape)}. {cause}"


def _formatted(numbers: Any) -> str:
    if isinstance(numbers, list):
        return f"[{', '.join(_formatted(each) for each in numbers)}]"
    return str(numbers) if isinstance(numbers, bool) else f"{numbers + 0.0:.5g}"
