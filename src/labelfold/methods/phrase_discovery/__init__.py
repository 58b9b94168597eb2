"""Label discovery in raw text."""

from labelfold.methods.phrase_discovery.estimator import PhraseDiscovery
from labelfold.methods.phrase_discovery.labels import TextLabel, score_labels
from labelfold.methods.phrase_discovery.maker import LabelMaker

__all__ = ["LabelMaker", "PhraseDiscovery", "TextLabel", "score_labels"]
