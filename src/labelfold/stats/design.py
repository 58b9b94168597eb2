"""The columns that say where in a study a result belongs."""

from typing import Any

# What is done to a dataset: the share of labels that is known, and the damage to the training data.
SETTING = ["known_share", "condition", "level"]
# Methods are compared within a block.
BLOCK = ["dataset", *SETTING]
INTACT: dict[str, Any] = {"condition": "none", "level": 0.0}
