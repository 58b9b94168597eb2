"""The quality of a known tag whose rows are not just those that the fit measured.

A parent is also given wherever a child is, and a person may have moved a threshold.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from labelfold.tagging.audit.quality import Quality, no_better_than
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.scoring.held_out import HeldOut
from labelfold.tagging.scoring.known import FLOOR, KnownModel
from labelfold.typing import Booleans, Integers


def as_given(
    measured: Mapping[Tag | None, Quality],
    tags: Sequence[Tag],
    known: KnownModel | None,
    held_out: HeldOut | None,
    chosen_by_model: Callable[[Tag], Integers],
) -> dict[Tag | None, Quality | None]:
    """Those of the ``measured`` tags that differ, on the same held-out rows, if they were kept."""
    below: dict[Tag, list[Tag]] = {tag: [] for tag in tags if tag.threshold is not None}
    for tag in tags:
        for ancestor in tag.ancestors:
            below.setdefault(ancestor, []).extend(tag.group)
    changed = [tag for tag in below if tag in measured]
    if not (changed and known and held_out):
        return dict.fromkeys(changed)
    labels, chances = held_out.labels.tocsc(), held_out.probabilities.tocsc()

    @cache
    def given_and_true(tag: Tag) -> Booleans:
        found = np.zeros((2, len(held_out.rows)), bool)
        if (output := known.output_of.get(tag.id)) is not None:
            threshold = known.stack.thresholds_[output] if tag.threshold is None else tag.threshold
            span = slice(*chances.indptr[output : output + 2])
            found[0, chances.indices[span][chances.data[span] > max(threshold, FLOOR)]] = True
            span = slice(*labels.indptr[output : output + 2])
            found[1, labels.indices[span]] = labels.data[span]
        if tag.scorer is not None:
            found[0] |= np.isin(held_out.rows, chosen_by_model(tag))
        return found

    families = {tag: list(map(given_and_true, tag.group + below[tag])) for tag in changed}
    return {t: no_better_than(measured[t], *np.any(each, axis=0)) for t, each in families.items()}
