"""Generated word counts with planted topics that a reader can recognise."""

import numpy as np
from scipy import sparse

from labelfold.data.dataset import Dataset
from labelfold.typing import Floats, Labels

# Each topic's words, commonest first. Words such as "star" and "bank" belong to several.
TOPICS = {
    "cooking": "recipe oven garlic bake sauce butter flour simmer onion pan dough roast salt "
    "herb oil tomato season stock knife heat",
    "football": "goal match striker league referee penalty keeper midfield stadium coach tackle "
    "team score pitch season field star ticket defence injury",
    "medicine": "patient doctor symptom dose surgery nurse vaccine clinic fever diagnosis therapy "
    "infection virus trial injury cell blood heart pressure recovery",
    "finance": "market investor shares bond dividend inflation loan profit bank budget interest "
    "stock tax currency fund growth oil crash recovery forecast",
    "travel": "flight hotel passport luggage airport tourist beach visa cruise itinerary booking "
    "island ticket tour map currency coast train guide season",
    "computing": "software server compiler database bug laptop algorithm network memory code "
    "keyboard cloud virus crash program file key model cell root",
    "weather": "rain storm wind temperature snow thunder humidity fog forecast drought breeze "
    "cloud pressure frost heat flood sun coast season model",
    "politics": "election voter parliament minister campaign senate ballot coalition policy party "
    "debate reform tax budget law speech defence poll treaty program",
    "cinema": "film actor director screenplay premiere sequel camera scene audience trailer "
    "oscar studio star plot ticket cast comedy score festival critic",
    "fishing": "fish bait hook trout angler reel salmon rod lure boat river catch net lake bank "
    "cast bass tackle coast flood",
    "astronomy": "telescope planet galaxy orbit comet nebula moon eclipse asteroid star gravity "
    "satellite sun observatory light cloud solar field map model",
    "music": "guitar melody concert piano album chord orchestra singer rhythm song drum band "
    "bass key studio score pitch tour festival audience",
    "gardening": "soil seed compost prune flower weed shrub lawn bulb greenhouse plant root "
    "herb tomato frost sun plot growth onion drought",
    "law": "court judge lawyer verdict jury witness appeal lawsuit evidence prosecutor trial "
    "law contract defence sentence penalty case reform treaty fraud",
}
BACKGROUND = (
    "time people year day way thing week work part place number group problem fact idea question "
    "story month home friend family reason result change point morning night city name example "
    "good new first last long great little old big small early late next different important "
    "make take know think look want give find tell ask try need feel leave start show keep help "
    "often really almost always perhaps together again enough already still"
)

_TOPICS_PER_ROW = {1: 0.4, 2: 0.4, 3: 0.2}
_MEDIAN_WORDS = 40
# Shares of a row's words. Stray words come from any topic, so that no word proves a label.
_ON_TOPIC, _STRAY, _BACKGROUND = 0.35, 0.15, 0.5


def make_topics(n_rows: int = 2000, n_topics: int = len(TOPICS), seed: int = 0) -> Dataset:
    """Draw bags of words, each from one to three of the first ``n_topics`` topics.

    A row's topics have unequal weights, so a minor one may leave only a word or two. Earlier
    topics are up to twice as common as later ones.
    """
    if not 1 <= n_topics <= len(TOPICS):
        raise ValueError(f"n_topics must be between 1 and {len(TOPICS)}, not {n_topics}.")
    rng = np.random.default_rng(seed)
    names = list(TOPICS)[:n_topics]
    word_lists = [TOPICS[name].split() for name in names] + [BACKGROUND.split()]
    vocabulary = sorted({word for words in word_lists for word in words})
    frequencies = np.array([_frequencies(words, vocabulary) for words in word_lists])
    topics, background = frequencies[:-1], frequencies[-1]

    Y = _draw_labels(n_rows, n_topics, rng)
    weights = Y * rng.gamma(3.0, size=Y.shape)
    weights /= weights.sum(axis=1, keepdims=True)
    mixture = _ON_TOPIC * weights @ topics + _STRAY * topics.mean(axis=0) + _BACKGROUND * background
    lengths = np.ceil(rng.lognormal(np.log(_MEDIAN_WORDS), 0.4, size=n_rows)).astype(int)
    return Dataset(
        name="topics",
        raw=sparse.csr_array(rng.multinomial(lengths, mixture), dtype=np.float64),
        raw_names=vocabulary,
        Y=Y,
        label_names=names,
        notes=("Generated word counts with planted topics, not real text.",),
    )


def _frequencies(words: list[str], vocabulary: list[str]) -> Floats:
    """Zipf's law, flattened so that no single word carries a topic."""
    by_word = {word: 1 / (rank + 5) for rank, word in enumerate(words)}
    frequencies = np.array([by_word.get(word, 0.0) for word in vocabulary])
    return frequencies / frequencies.sum()


def _draw_labels(n_rows: int, n_topics: int, rng: np.random.Generator) -> Labels:
    counts = rng.choice(list(_TOPICS_PER_ROW), p=list(_TOPICS_PER_ROW.values()), size=n_rows)
    # The first arrivals of an exponential race are a weighted draw without replacement.
    arrivals = rng.exponential(size=(n_rows, n_topics)) / np.linspace(2, 1, n_topics)
    return (arrivals.argsort(axis=1).argsort(axis=1) < counts[:, None]).astype(np.int8)
