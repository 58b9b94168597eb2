"""Modules that have moved since a release. Pickles name them, so the old names still import."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "labelfold.methods.members": "labelfold.methods.shared.members",
    "labelfold.methods.neighborhood": "labelfold.methods.shared.neighborhood",
    "labelfold.numerics.unit_range": "labelfold.numerics.scaling",
    "labelfold.numerics.weighting": "labelfold.numerics.scaling",
}


class MovedModules:
    """An import finder that answers an old name with the module of today."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])
