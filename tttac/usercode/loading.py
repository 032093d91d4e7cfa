"""Running a user's file as a module."""

import importlib
import inspect
import sys
from functools import partial
from types import ModuleType

from tttac.support.errors import UserError, quoted
from tttac.support.paths import typed_path
from tttac.usercode.calls import UserCode
from tttac.usercode.environment import ATTRIBUTE, Environment


def run_file(file: object) -> ModuleType:
    """Run a .py file as it is now, with the files that it imports from its own folder.

    Call what it defines inside `with UserCode(what, function):`.
    """
    path = typed_path(file)
    try:
        if path.exists() and not path.is_file():
            raise UserError(f"cannot run {quoted(file)}: it is not a file")
        source = path.read_bytes()
    except OSError as error:
        raise UserError(f"cannot read {quoted(file)}: {error.strerror}") from None

    importlib.invalidate_caches()
    module = ModuleType(f"tttac_user_{path.stem.replace('.', '_')}")
    module.__file__ = str(path)
    environment = Environment(path.parent)
    environment.modules[module.__name__] = module
    environment.modules["__main__"] = _main_module_for(module)
    setattr(module, ATTRIBUTE, environment)
    with UserCode(owner=module):
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    _mark_definitions(module, environment)
    return module


def _main_module_for(module: ModuleType) -> ModuleType:
    """A pickle that the file wrote when it ran as a script looks for its classes in `__main__`."""
    real_main = sys.modules["__main__"]

    def look_up(name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(module if name in vars(module) else real_main, name)

    main = ModuleType("__main__")
    vars(main)["__getattr__"] = look_up
    return main


def _mark_definitions(module: ModuleType, environment: Environment) -> None:
    """The mark stays on a function or a class when cloudpickle sends it to another process."""
    own_modules = environment.modules.keys() - {"__main__"}
    for definition in list(vars(module).values()):
        is_definition = inspect.isfunction(definition) or inspect.isclass(definition)
        if isinstance(definition, partial) or (
            is_definition and definition.__module__ in own_modules
        ):
            setattr(definition, ATTRIBUTE, environment)
