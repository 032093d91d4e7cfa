"""Reading the profiles of older formats.

Format 3 had no choice of optimiser, and a user's code was only a loss or a Model. In formats 1 and
2, the layers had other names, and Adam's moments were one flat tensor.
"""

import json
import math
import re
import zlib

import numpy as np

from tttac.game.arrays import NDArray
from tttac.learning.settings import Settings

Shapes = dict[str, tuple[int, ...]]


def migrated_metadata(metadata: dict[str, str]) -> dict[str, str]:
    if int(metadata["version"]) < 3:
        metadata = _to_format_3(metadata)
    return _to_format_4(metadata)


def _to_format_4(metadata: dict[str, str]) -> dict[str, str]:
    migrated = dict(metadata)
    if "settings" in metadata:  # A table has none.
        migrated["settings"] = json.dumps(json.loads(metadata["settings"]) | {"optimiser": "adam"})
    if "code" in metadata:
        code = json.loads(metadata["code"])
        parts = [part for part in ("loss", "Model") if code[part.lower()]]
        migrated["code"] = json.dumps({"name": code["name"], "parts": parts, "settings": {}})
    if "opponent" in metadata:
        migrated["opponent"] = json.dumps(_to_format_4(json.loads(metadata["opponent"])))
    return migrated


def _to_format_3(metadata: dict[str, str]) -> dict[str, str]:
    settings = json.loads(metadata["settings"])
    if metadata["version"] == "1":
        settings |= {"rounds": "0", "contempt": "0", "abandon": "0"}
    has_reflex = settings["inputs"] == "per-cell" and settings["method"] != "q-learning"
    settings["reflex"] = "on" if has_reflex else "off"
    settings["aids"] = "off" if settings["method"] == "textbook" else "on"
    run_id = f"{zlib.crc32((metadata['settings'] + metadata['counters']).encode()):08x}"
    return metadata | {"settings": json.dumps(settings), "changes": "[]", "run": run_id}


def _weight_shapes(settings: Settings) -> Shapes:
    """Each weight, in the order in which Adam's moments were concatenated."""
    board = settings.board
    width = settings.width
    heads = settings.heads
    kinds = 2 * board.k - 1  # of open line: empty, or with 1 to k − 1 stones of one side
    rounds = settings.rounds if settings.per_cell else 0
    features = {
        "raw": board.cells,
        "one-hot": 2 * (board.cells + 1),
        "lines": (2 + kinds) * (board.cells + 1),
        "per-cell": 4 * kinds + 1 + (0 if rounds else 4 * min(board.k - 1, 3)),
    }[settings.inputs]
    trunk: Shapes = {"first_weight": (width, features), "second_weight": (width, width)}
    moves: Shapes = {"weight": (board.cells, width), "bias": (board.cells, 1)}
    if settings.per_cell:
        trunk |= {"summary_weight": (width, width + features), "summary_bias": (width, 1)}
        trunk |= {"context_weight": (width, width)}
        messages = {
            "send": (12, width),
            "receive": (width, 12),
            "gate": (12, kinds),
            "shift": (12, kinds),
        }
        for part, shape in messages.items():
            trunk |= {f"round{number}_{part}_weight": shape for number in range(rounds)}
        moves = {"weight": (1, width), "direct_weight": (1, 2)}
    else:
        trunk |= {"first_bias": (width, 1), "second_bias": (width, 1)}
    critic_trunk = dict(trunk) if settings.trunk == "separate" else {}
    if settings.per_cell and not heads.q:
        critic_trunk.pop("second_weight", None)
        critic_trunk.pop("context_weight", None)
    one_number: Shapes = {"weight": (1, width), "bias": (1, 1)}
    parts = {
        "trunk": trunk,
        "actor": moves if heads.actor else {},
        "critic_trunk": critic_trunk,
        "critic": moves if heads.q else one_number,
        "critic_decisive": one_number if heads.decisive else {},
    }
    return {f"{part}_{name}": shape for part in parts for name, shape in parts[part].items()}


def old_layout(settings: Settings, present: set[str]) -> Shapes:
    """The tensors that such a file must hold, given those that it does."""
    weights = _weight_shapes(settings)
    layout: Shapes = {f"weights/{name}": shape for name, shape in weights.items()}
    if present & {"state/moments", "state/steps"}:
        parameter_count = sum(math.prod(shape) for shape in weights.values())
        layout["state/moments"] = (2, parameter_count)
        layout["state/steps"] = (2,)
    optional: Shapes = {"state/games": (settings.board.cells, settings.batch)}
    for name, (_, inputs) in weights.items():
        optional[f"state/whitener_{name}"] = (inputs, inputs)
    return layout | {name: shape for name, shape in optional.items() if name in present}


def _renamed(name: str) -> str:
    if name == "actor_direct_weight":
        return "reflex"
    name = re.sub(r"round(\d)_", r"rounds.\1.", name.replace("trunk_", "trunk."))
    return re.sub(r"_(weight|bias)$", r".\1", name)


def migrated_tensors(settings: Settings, old: dict[str, NDArray]) -> dict[str, NDArray]:
    tensors = {name: x for name, x in old.items() if name == "state/games"}
    start = 0
    for old_name, shape in _weight_shapes(settings).items():
        name = _renamed(old_name)
        size = math.prod(shape)
        new_shape = shape if name.endswith("weight") else (size,)
        tensors[f"weights/{name}"] = old[f"weights/{old_name}"].reshape(new_shape)
        if "state/moments" in old:
            mean, square = old["state/moments"][:, start : start + size].reshape(2, *new_shape)
            tensors[f"state/mean/{name}"] = mean
            tensors[f"state/square/{name}"] = square
            tensors[f"state/steps/{name}"] = np.array(old["state/steps"][0])
        whitener = old.get(f"state/whitener_{old_name}")
        if whitener is not None:
            tensors[f"state/whitener/{name.removesuffix('.weight')}"] = whitener
        start += size
    return tensors
