"""The columns that say where in a study a result belongs."""

from typing import Any, Literal, TypeAlias

# What is done to a dataset: the share of labels that is known, and the damage to the training data.
SETTING = ["known_share", "condition", "level"]
# Methods are compared within a block.
BLOCK = ["dataset", *SETTING]
INTACT: dict[str, Any] = {"condition": "none", "level": 0.0}
# The level at which each kind of training condition leaves the data intact.
CONDITIONS = {"missing_labels": 0.0, "wrong_labels": 0.0, "rows": 1.0}

TestKind: TypeAlias = Literal[
    "nemenyi",
    "bonferroni_dunn",
    "holm",
    "wilcoxon_holm",
    "wilcoxon_holm_control",
    "bayesian_signed_rank",
    "corrected_t",
    "paired_t",
]
# Methods that differ by less count as equivalent in the Bayesian test.
DEFAULT_ROPE = 0.01
