"""Reading config files, and laying one over another."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from labelfold.errors import ConfigError
from labelfold.pipeline.locations import WORKFLOW_ROOT

# Such an entry replaces ours of its id, so that one which we add never alters a user's.
_COMPLETE = {"methods": [{"class"}, {"scores"}], "studies": [{"datasets", "methods", "metrics"}]}


class _StrictLoader(yaml.SafeLoader):
    """YAML would let the later of two equal keys win in silence."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key {key.value!r} stands twice; join the two"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return node


def layered_config(command_line: Mapping[str, Any], *, read_own: bool = True) -> dict[str, Any]:
    """labelfold's own config, overlaid by that of the current folder and by the command line."""
    config = read_config(WORKFLOW_ROOT / "config.yaml")
    replaceable = {(part, name) for part in _COMPLETE for name in config[part]}
    own = read_config(Path("config.yaml")) if read_own and Path("config.yaml").exists() else {}
    for layer in (own, command_line):
        for part, name in list(replaceable):
            entry = layer[part].get(name) if isinstance(layer.get(part), Mapping) else None
            if isinstance(entry, Mapping) and any(entry.keys() >= keys for keys in _COMPLETE[part]):
                del config[part][name]
                replaceable.remove((part, name))
        # A heading with nothing under it says nothing.
        config = _overlay(config, {key: value for key, value in layer.items() if value is not None})
    return config


def read_config(path: Path) -> dict[str, Any]:
    """One config file."""
    try:
        with path.open("rb") as file:
            content = yaml.load(file, _StrictLoader)
    except yaml.YAMLError as error:
        raise ConfigError(f"Cannot read {path}: {' '.join(str(error).split())}.") from error
    if not isinstance(content, dict | None):
        raise ConfigError(f"{path} must be a mapping of keys such as methods and studies.")
    return content or {}


def _overlay(base: Any, layer: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(layer, Mapping)):
        return layer
    return {**base, **{key: _overlay(base.get(key), value) for key, value in layer.items()}}
