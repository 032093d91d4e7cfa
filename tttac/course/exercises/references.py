"""A reference answer as a file that a student could have written, cut from the package's source."""

import ast
from importlib.resources import files


def reference_text(sources: tuple[str, ...]) -> str:
    """`sources` are names such as "learning.returns.gae". What they use is included too."""
    imports: list[str] = []
    definitions: list[str] = []
    for source in sources:
        module, _, name = source.rpartition(".")
        _collect(module, name, imports, definitions)
    # The standard library comes first, then `import torch`, and then each `from` in order.
    imports.sort(key=lambda line: ("collections" not in line, line.startswith("from"), line))
    return "\n\n\n".join(["\n".join(imports), *definitions]) + "\n"


def _collect(module: str, name: str, imports: list[str], definitions: list[str]) -> None:
    text = files("tttac").joinpath(module.replace(".", "/") + ".py").read_text("utf-8")
    tree = ast.parse(text)
    for node in tree.body:
        if _defined_name(node) != name:
            continue
        used_names = [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
        for used in dict.fromkeys(used_names):
            if used != name:
                _collect(module, used, imports, definitions)
        lines = text.splitlines()[node.lineno - 1 : node.end_lineno]
        _add("\n".join(lines), definitions)

    for each in ast.walk(tree):
        if isinstance(each, ast.Import) and name in [alias.name for alias in each.names]:
            _add(f"import {name}", imports)
        if isinstance(each, ast.ImportFrom) and name in [alias.name for alias in each.names]:
            if each.module == "tttac.learning.policy":  # A student would write this part too.
                _collect("learning.policy", name, imports, definitions)
            else:
                _add(f"from {each.module} import {name}", imports)


def _defined_name(node: ast.stmt) -> str | None:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return node.name
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0])
    return None


def _add(text: str, texts: list[str]) -> None:
    if text not in texts:
        texts.append(text)
