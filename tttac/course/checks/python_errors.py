"""The fixes for errors that Python and PyTorch raise in any exercise, in words of their own."""

import re

from tttac.learning.code import FUNCTIONS

_FILE_AND_LINE = re.compile(r"[^,\n]*?\.py, line \d+: ")
_UNDEFINED = "name '({})' is not defined"
# A pattern in the error, and the fix. \1 is the pattern's first group.
_FIXES = {
    _UNDEFINED.format("torch|math"): r"Add `import \1` at the top of the file.",
    _UNDEFINED.format("F"): "Add `import torch.nn.functional as F` at the top of the file.",
    _UNDEFINED.format("nn"): "Add `from torch import nn` at the top of the file.",
    _UNDEFINED.format("np"): "Add `import numpy as np` at the top of the file.",
    _UNDEFINED.format("inf"): "Write torch.inf for infinity.",
    _UNDEFINED.format("gamma") + r" \(in (loss|train)\)": "Write settings.gamma.",
    _UNDEFINED.format("mean|exp|log"): r"Write x.\1() for a tensor x.",
    _UNDEFINED.format("clip|clamp"): "Write x.clamp(low, high) to clip a tensor x.",
    _UNDEFINED.format("|".join(FUNCTIONS)): r"Copy \1 into this file. Each file stands alone.",
    "invalid decimal literal": (
        "A name cannot begin with a digit. To use another exercise's function, copy it here."
    ),
    "invalid character '[−·²′]'": "Write - for −, * for ·, and ** 2 for ². A name cannot hold ′.",
    "bitwise_xor": "Write x ** 2 for a square, and not x ^ 2.",
    r"must return .*, not None": "End the function with `return` and its result.",
    "mat1 and mat2 shapes": (
        "Give each Linear layer as many inputs as it gets. A board needs nn.Flatten() first."
    ),
    "'tuple' object has no attribute": "Unpack the pair first, as in logits, value = model(state).",
    r"(can't multiply sequence|torch\.return_types\.max)": (
        "Write .max(-1).values, because .max(-1) gives both the values and their indices."
    ),
    "Dimension out of range": "Write -1 for the last axis, because the number of axes can vary.",
    r"expected sequence of length \d+ at dim 1 .*\(in train\)": (
        "Write state, info = env.reset(), because it returns two things."
    ),
    r"Expected parameter logits .*tensor\(\[+nan": (
        "Mask the taken cells, and not the free ones. With every logit at −∞, the policy is NaN."
    ),
}


def with_fix(message: str) -> str:
    """Put the fix before an error, unless the message already begins with one."""
    error = _FILE_AND_LINE.match(message)
    if error and ". " not in error[0]:
        for pattern, fix in _FIXES.items():
            if found := re.search(pattern, message):
                return f"{found.expand(fix)} {message}"
    return message
