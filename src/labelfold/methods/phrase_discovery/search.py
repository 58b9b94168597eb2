"""The candidates of a corpus, ranked with the help of its known labels."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import regex

from labelfold.methods.phrase_discovery.corpus import Corpus
from labelfold.methods.phrase_discovery.labels import TextLabel
from labelfold.methods.phrase_discovery.maker import as_label, rows_of
from labelfold.methods.phrase_discovery.names import NAME_SEPARATOR, name_rows, typical_phrases
from labelfold.numerics.phrase_discovery.candidates import LITERAL, Pool, set_kappa
from labelfold.numerics.phrase_discovery.confidence import confidence, signs
from labelfold.numerics.phrase_discovery.evidence import Evidence, NameMatch
from labelfold.numerics.phrase_discovery.ranker import Prior, Ranker
from labelfold.numerics.phrase_discovery.selection import BROAD_SHARE, Selection
from labelfold.numerics.phrase_discovery.traits import Phrases, describe
from labelfold.typing import Floats, Integers, Labels

# A candidate with this kappa against a known label repeats it.
KNOWN_SUBJECT_KAPPA = 0.65
# So does one that is named by a part of its name, and has this share of its rows in it.
KNOWN_SUBJECT_INSIDE = 0.6
# This many of a judged label's typical phrases are only other names for it.
N_ALIASES = 3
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
        match = _match(corpus, phrases, self._phrase_stems, self._names)
        evidence = Evidence(corpus.space, phrases, pool, Y, match)
        self.ranker = Ranker(traits, evidence, 2 * corpus.min_rows)

    def propose(
        self,
        count: int,
        prior: Prior,
        avoid: Sequence[TextLabel] = (),
        accepted: Sequence[TextLabel] = (),
        rejected: Sequence[TextLabel] = (),
    ) -> list[tuple[TextLabel, float]]:
        """Up to ``count`` labels on different subjects, with their confidence, best first."""
        pool, n_known = self._pool, self._Y.shape[1]
        verdicts = self._nearest(accepted), self._nearest(rejected)
        judged = [*avoid, *accepted, *rejected]
        selection = self._start(self.ranker.merits(prior, np.arange(n_known), *verdicts), judged)
        decided = {subject for label in judged for subject in self._subjects(label) if subject}
        used = {self._corpus.stems(name) for name in self._names}
        used |= {self._corpus.stems(each) for x in judged for each in x.phrases[:N_ALIASES]}
        proposals: list[tuple[TextLabel, float]] = []
        while len(proposals) < count and (index := selection.best()) is not None:
            selection.close(index)
            label, whole = self._label(index), index
            if label and (whole := self._widened(index, label.name)) != index:
                label = self._label(whole)
            if label is None:
                continue
            subjects = self._subjects(label)
            joint = frozenset().union(*subjects)
            # As "refund request" is to "refund".
            echoes = any(own <= other or own >= other for own in subjects for other in decided)
            if {*subjects, joint} & used or echoes or self._restates_known(subjects, whole):
                continue
            found = signs(pool, selection.chances, index, n_known)
            n_rows = pool.shares[index] * len(self._Y)
            proposals.append((label, confidence(found, prior.confidence, n_rows)))
            selection.take(whole)
            # A broad "help / food" leaves "food" free for a label of its own.
            is_broad = pool.shares[whole] > BROAD_SHARE
            used |= {joint} if is_broad else subjects
        return sorted(proposals, key=lambda proposal: -proposal[1])

    def _start(self, merits: Floats, judged: Sequence[TextLabel]) -> Selection:
        """A selection without the repeats of known and judged labels, nor function words."""
        corpus, pool = self._corpus, self._pool
        selection = Selection(pool, merits)
        repeats = set_kappa(pool.scorers.members, self._Y.astype(np.float32))
        selection.close(repeats.max(axis=1, initial=0) >= KNOWN_SUBJECT_KAPPA)
        selection.close(pool.of_phrase & ~corpus.can_name[self._phrases.terms[pool.phrase]])
        selection.avoid(rows_of(corpus, self._phrases, judged))
        return selection

    def _nearest(self, labels: Sequence[TextLabel]) -> Integers:
        """The candidate that agrees best with each label, if any agrees."""
        rows = rows_of(self._corpus, self._phrases, labels).astype(np.float32)
        kappa = set_kappa(self._pool.scorers.members, rows)
        return kappa.argmax(axis=0)[kappa.any(axis=0)]

    def _widened(self, index: int, name: str) -> int:
        """The name's literal reading, if the rows that it adds lack known labels just as much."""
        pool, stems = self._pool, self._corpus.stems(name)
        named = np.array([each == stems for each in self._phrase_stems])
        for literal in np.flatnonzero(named[pool.phrase] & (pool.kind == LITERAL)):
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

    def _restates_known(self, subjects: set[frozenset[str]], index: int) -> bool:
        """Whether it is as "cancel" is to the known label "cancel_or_close"."""
        rows = self._pool.scorers.members[[index]].indices
        around = compress(self._names, self._Y[rows].mean(axis=0) >= KNOWN_SUBJECT_INSIDE)
        return any(own <= self._corpus.stems(name) for name in around for own in subjects)

    def _subjects(self, label: TextLabel) -> set[frozenset[str]]:
        return {self._corpus.stems(part) for part in label.name.split(NAME_SEPARATOR)}

    def _label(self, index: int) -> TextLabel | None:
        """The candidate as a label, unless no word is fit to name it."""
        corpus, pool, scorers = self._corpus, self._pool, self._pool.scorers
        term = self._phrases.terms[pool.phrase[index]]
        rows = scorers.members[[index]].toarray()[0] > 0
        if not (phrases := typical_phrases(corpus, rows, term)):
            return None
        weight = float(scorers.literal[index])
        literal = {corpus.keys[term]: weight} if weight else {}
        direction = pool.directions[:, pool.direction[index]] * scorers.meaning[index]
        name = name_rows(corpus, rows, phrases)
        return as_label(corpus, name, phrases, literal, direction, scorers.bias[index])


def _match(
    corpus: Corpus, phrases: Phrases, own: Sequence[frozenset[str]], names: Sequence[str]
) -> NameMatch:
    """Compare each phrase's ``own`` stems with each label's name. An empty name matches nothing."""
    theirs = [corpus.stems(name) for name in names]
    shared = np.array([[len(one & other) for other in theirs] for one in own], np.float32)
    n_own = np.array([max(len(stems), 1) for stems in own])[:, None]
    n_either = n_own + np.array([len(stems) for stems in theirs]) - shared
    cosine = None
    vectors = corpus.name_vectors(names) if any(names) else None
    if phrases.vectors is not None and vectors is not None:
        cosine = phrases.vectors @ vectors.T
    return NameMatch(shared / n_own, shared / n_either, cosine)
