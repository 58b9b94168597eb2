"""The candidates of a corpus, ranked with the help of its known labels."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import regex

from labelfold.methods.phrase_discovery.corpus import Corpus
from labelfold.methods.phrase_discovery.labels import TextLabel, score_labels
from labelfold.methods.phrase_discovery.maker import as_label, make_label
from labelfold.methods.phrase_discovery.names import NAME_SEPARATOR, name_rows, typical_phrases
from labelfold.numerics.phrase_discovery.candidates import LITERAL, Pool, set_f1
from labelfold.numerics.phrase_discovery.evidence import Evidence, NameMatch
from labelfold.numerics.phrase_discovery.ranker import Prior, Ranker
from labelfold.numerics.phrase_discovery.selection import Selection
from labelfold.numerics.phrase_discovery.traits import Phrases, describe
from labelfold.typing import Booleans, Labels

# A candidate with this F1 against a known label repeats it.
KNOWN_SUBJECT_F1 = 0.65
# So does one that is named by a part of its name, and has this share of its rows in it.
KNOWN_SUBJECT_INSIDE = 0.6
# A wider label holds this share of the rows. The rows that it adds have this share of their
# shortage of known labels, and are short by this many standard errors.
WIDER_HOLDS, WIDER_LACKS, WIDER_Z = 0.9, 0.75, 3.0
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}+#']+")


class Search:
    """Proposes labels from a pool, given the known labels of the corpus's rows and their names."""

    def __init__(
        self, corpus: Corpus, phrases: Phrases, pool: Pool, Y: Labels, names: Sequence[str]
    ) -> None:
        self._corpus, self._phrases, self._pool = corpus, phrases, pool
        self._Y, self._names = Y, [" ".join(_WORD.findall(name)) for name in names]
        self._phrase_stems = [corpus.stems(corpus.spellings[term]) for term in phrases.terms]
        traits = describe(corpus.space, phrases, pool, corpus.mentions.lengths)
        evidence = Evidence(corpus.space, phrases, pool, Y, _match(corpus, phrases, self._names))
        self.ranker = Ranker(traits, evidence, 2 * corpus.min_rows)

    def propose(
        self, count: int, prior: Prior, avoid: Sequence[TextLabel] = ()
    ) -> list[tuple[TextLabel, float]]:
        """Up to ``count`` labels on different subjects, with their confidence, best first."""
        corpus, members = self._corpus, self._pool.scorers.members
        ranking = self.ranker.rank(prior)
        selection = Selection(self._pool, ranking.merits)
        selection.close(set_f1(members, self._Y).max(axis=1, initial=0) >= KNOWN_SUBJECT_F1)
        used = {corpus.stems(name) for name in self._names}
        for label in avoid:
            selection.cover(self._rows_of(label))
            used |= self._subjects(label)
        proposals: list[tuple[TextLabel, float]] = []
        while len(proposals) < count and (index := selection.best()) is not None:
            label = self._label(index)
            if (whole := self._widened(index, label.name)) != index:
                label = self._label(whole)
            if self._subjects(label) & used or self._restates_known(label, whole):
                selection.close(index)
                continue
            selection.take(whole)
            used |= self._subjects(label)
            proposals.append((label, float(ranking.confidence[index])))
        return sorted(proposals, key=lambda proposal: -proposal[1])

    def _widened(self, index: int, name: str) -> int:
        """The name's literal reading, if the rows that it adds lack known labels just as much."""
        pool, stems = self._pool, self._corpus.stems(name)
        named = np.array([each == stems for each in self._phrase_stems])
        for literal in np.flatnonzero(named[pool.phrase] & (pool.reading == LITERAL)):
            own, wide = pool.scorers.members[[index, literal]].toarray() > 0
            added, counts = wide & ~own, self._Y.sum(axis=1)
            if added.any() and wide[own].mean() >= WIDER_HOLDS:
                own_lack, added_lack = (
                    counts.mean() - counts[rows].mean() for rows in (own, added)
                )
                noise = counts.std() / np.sqrt(added.sum())
                if added_lack > max(WIDER_LACKS * own_lack, WIDER_Z * noise):
                    return int(literal)
        return index

    def _restates_known(self, label: TextLabel, index: int) -> bool:
        """Whether it is as "cancel" is to the known label "cancel_or_close"."""
        rows = self._pool.scorers.members[[index]].indices
        around = compress(self._names, self._Y[rows].mean(axis=0) >= KNOWN_SUBJECT_INSIDE)
        stems = self._corpus.stems
        return any(own <= stems(name) for name in around for own in self._subjects(label))

    def _subjects(self, label: TextLabel) -> set[frozenset[str]]:
        return {self._corpus.stems(part) for part in label.name.split(NAME_SEPARATOR)}

    def _label(self, index: int) -> TextLabel:
        corpus, pool, scorers = self._corpus, self._pool, self._pool.scorers
        term = self._phrases.terms[pool.phrase[index]]
        rows = scorers.members[[index]].toarray()[0] > 0
        phrases = typical_phrases(corpus, rows, term) or [corpus.spellings[term]]
        literal = {corpus.keys[term]: float(scorers.literal[index])}
        direction = pool.directions[:, pool.direction[index]] * scorers.meaning[index]
        name = name_rows(corpus, rows, phrases)
        return as_label(corpus, name, phrases, literal, direction, scorers.bias[index])

    def _rows_of(self, label: TextLabel) -> Booleans:
        """The corpus's rows that have a label. One made with other embeddings goes by its name."""
        corpus = self._corpus
        width = 0 if corpus.vectors is None else corpus.vectors.shape[1]
        if label.direction is not None and len(label.direction) != width:
            label = make_label(corpus, self._phrases, label.name)
        if label.language != corpus.language:
            return score_labels([label], corpus.texts, corpus.vectors)[:, 0] > 0.5
        # Quicker than reading the texts again.
        log_odds = corpus.terms @ np.array([label.weights.get(key, 0) for key in corpus.keys])
        if label.direction is not None:
            log_odds += corpus.vectors @ np.array(label.direction)
        return log_odds + label.bias > 0


def _match(corpus: Corpus, phrases: Phrases, names: Sequence[str]) -> NameMatch:
    """Compare each phrase with each label's name. An empty name matches nothing."""
    own = [corpus.stems(corpus.spellings[term]) for term in phrases.terms]
    theirs = [corpus.stems(name) for name in names]
    shared = np.array([[len(one & other) for other in theirs] for one in own], np.float32)
    n_own = np.array([max(len(stems), 1) for stems in own])[:, None]
    n_either = n_own + np.array([len(stems) for stems in theirs]) - shared
    cosine = None
    vectors = corpus.name_vectors(names) if any(names) else None
    if phrases.vectors is not None and vectors is not None:
        cosine = phrases.vectors @ vectors.T
    return NameMatch(shared / n_own, shared / n_either, cosine)
