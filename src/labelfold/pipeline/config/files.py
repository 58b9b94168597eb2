"""Reading config files, and laying one over another."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from labelfold.errors import ConfigError
from labelfold.pipeline.locations import WORKFLOW_ROOT

# An entry with one of these ids merges with ours, as it always has. With any other id, a complete
# one starts afresh, so that an entry which we add never alters a user's of that name.
_MERGING = {
    "methods": {
        *("br", "mlknn", "kram", "llsf", "dlcl", "dlcl_random", "dlcl_known", "guided", "nmf"),
        *("reliab", "cocoa", "rml", "br_logistic", "chain", "ecc", "stacking", "clr", "powerset"),
        *("rakel", "forest", "usam", "smote", "usam_en", "smote_en"),
    },
    "studies": {
        *("demo", "dlcl", "cocoa", "reliab", "benchmark"),
        *("discovery", "discovery_random", "discovery_labelled"),
        *("dlcl_ablation", "dlcl_latent_count", "dlcl_sensitivity", "dlcl_convergence"),
    },
}
_COMPLETE = {"methods": {"class"}, "studies": {"datasets", "methods", "metrics"}}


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
    replaceable = {
        (part, name) for part in _MERGING for name in config[part].keys() - _MERGING[part]
    }
    own = read_config(Path("config.yaml")) if read_own and Path("config.yaml").exists() else {}
    for layer in (own, command_line):
        for part, name in list(replaceable):
            entry = layer[part].get(name) if isinstance(layer.get(part), Mapping) else None
            if isinstance(entry, Mapping) and entry.keys() >= _COMPLETE[part]:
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
