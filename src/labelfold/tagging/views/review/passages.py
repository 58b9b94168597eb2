"""Rows as the page shows them, with the words marked that speak for a tag."""

import re
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from labelfold.tagging.model.assignments import Source
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.views.findings import Findings
from labelfold.typing import Integers

SHORT, LONG = 300, 4000
_N_TERMS = 10
# A term tells if it is this many times as heavy among the members.
_MIN_LIFT = 5
# Against the heaviest such term.
_MIN_WEIGHT = 0.1
_CONTEXT = 40
_LONGEST_WORD = 20
# An id may be a whole text.
_MAX_KEY = 40


class Passage(NamedTuple):
    """A row: its text in pieces that are marked or not, and its tags."""

    row: int
    key: str
    pieces: list[tuple[str, bool]]
    tags: list[Tag]
    from_model: list[Tag]


class Marker:
    """Marks a tag's telling terms, and the words of a search."""

    def __init__(self, findings: Findings, tag: Tag | None = None, query: str = "") -> None:
        self._findings = findings
        self._words = [re.compile(re.escape(word), re.IGNORECASE) for word in query.split()]
        self._terms = findings.project.teacher.space.terms
        self._telling = self._telling_terms(tag) if tag else set()

    def search(self) -> Integers:
        """The rows whose id and text hold every word of the search."""
        rows = self._findings.rows
        found = [
            row
            for row, text in enumerate(rows.texts)
            if all(word.search(text) or word.fullmatch(rows.handle(row)) for word in self._words)
        ]
        return np.array(found, int)

    def passage(self, row: int, length: int = SHORT) -> Passage:
        rows = self._findings.rows
        if not rows.text_names:
            text = rows.content(row)
        else:
            text = rows.joined_texts(row) if length < LONG else rows.texts[row].strip()
        is_cut, text = len(text) > LONG, text[:LONG]
        text = " ".join(text.split()) if length < LONG else re.sub(r"\n\s*\n", "\n\n", text)
        marked = np.zeros(len(text), bool)
        spans = [found.span() for word in self._words for found in word.finditer(text)]
        if self._terms and self._telling:
            spans += [span[:2] for span in self._terms.spans(text) if span[2] in self._telling]
        for start, end in spans:
            marked[start:end] = True
        characters = list(zip(text, marked.tolist(), strict=True))
        if spans and (first := int(marked.argmax())) > length - _CONTEXT:
            # The start says what the row is about, and the first mark why it is here.
            gap = slice(_word_end(characters, length // 2), _word_end(characters, first - _CONTEXT))
            characters[gap] = [(" …", False)] * (gap.start < gap.stop)
        if is_cut or len(characters) > length:
            characters[_word_end(characters, length) :] = [("…", False)]
        groups = groupby(characters, key=itemgetter(1))
        pieces = [("".join(map(itemgetter(0), group)), is_marked) for is_marked, group in groups]
        tags, guessed = self._findings.tags_of(row), self._findings.tags_of(row, Source.MODEL)
        return Passage(int(row), rows.handle(row)[:_MAX_KEY], pieces, tags, guessed)

    def _telling_terms(self, tag: Tag) -> set[int]:
        if self._terms is None:
            return set()
        teacher = self._findings.project.teacher
        inside = np.isin(teacher.sampled, self._findings.project.members(tag))
        weights = teacher.sample.features.blocks[0]
        here, elsewhere = (side @ weights / max(side.sum(), 1) for side in (inside, ~inside))
        excess = np.where(here > _MIN_LIFT * elsewhere, here - elsewhere, 0)
        (heavy,) = np.nonzero(excess > _MIN_WEIGHT * excess.max(initial=0))
        heavy = heavy[np.argsort(-excess[heavy])]
        # A function word counts only if it is the best of all, as it is for the tag "why".
        return {*heavy[:1].tolist(), *heavy[self._terms.topical_[heavy]][:_N_TERMS].tolist()}


def _word_end(characters: list[tuple[str, bool]], limit: int) -> int:
    """The last space up to ``limit``, or ``limit`` itself in a script that has none."""
    near = range(max(limit - _LONGEST_WORD, 0), min(limit + 1, len(characters)))
    return max((place for place in near if characters[place][0].isspace()), default=limit)
