"""The columns that say where in a study a result belongs."""

from typing import Any

# What is done to a dataset: the share of labels that is known, and the damage to the training data.
SETTING = ["known_share", "condition", "level"]
# Methods are compared within a block.
BLOCK = ["dataset", *SETTING]
INTACT: dict[str, Any] = {"condition": "none", "level": 0.0}
# The level at which each kind of training condition leaves the data intact.
CONDITIONS = {"missing_labels": 0.0, "wrong_labels": 0.0, "rows": 1.0}
