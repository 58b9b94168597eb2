"""What a folder calls each kind of record and its fields.

This table is all that ties the format to the code. A field is stored under its attribute's name
without the underscores around it, or as ``stored=attribute``: so a rename in the code is a change
here, and never in a user's folder.
"""

from labelfold.features import FeatureEncoder, TermVectorizer
from labelfold.features.encoder import Categories, Numbers
from labelfold.features.stemming import Stemming
from labelfold.methods import KernelStack
from labelfold.methods.phrase_discovery import TextLabel
from labelfold.numerics.kernel_stack.duplicates import Repeats
from labelfold.numerics.kernel_stack.joiner import Joiner, LabelTraits
from labelfold.numerics.kernel_stack.kernels import Anchors, Kernel
from labelfold.numerics.kernel_stack.network import Network
from labelfold.numerics.kernel_stack.ridge import View
from labelfold.numerics.kernel_stack.stack import LabelNames, Stack
from labelfold.numerics.kernel_stack.telling_words import TellingWords
from labelfold.numerics.kernel_stack.weighting import CountWeighting, MixedWeighting, Standardizing
from labelfold.numerics.ridge import LinearModel
from labelfold.numerics.scaling import Scaling
from labelfold.tagging.audit.quality import Audit, Quality
from labelfold.tagging.audit.queues import Queue
from labelfold.tagging.audit.synonyms import Synonyms
from labelfold.tagging.model.assignments import Assignments
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import Description, FeatureLabel, FeatureModel
from labelfold.tagging.model.tags import Definition, Proposal
from labelfold.tagging.model.versions import Shown, Version
from labelfold.tagging.scoring.held_out import HeldOut
from labelfold.tagging.scoring.known import KnownModel
from labelfold.tagging.store.fit import Kept

_KINDS: dict[str, tuple[type, str]] = {
    # Rows and tags.
    "rows": (Rows, "features=raw columns=raw_names ids vectors whole keys"),
    "version": (Version, "shown meanings base overruled retired decisions path reading"),
    "shown": (Shown, "keys names tags"),
    "assignments": (Assignments, "ids sources"),
    "tag": (Definition, "id scorer proposal title description parent is_listed"),
    "proposal": (Proposal, "handle words confidence doubtful listed"),
    "kept": (Kept, "signature members unseen"),
    # Scorers.
    "description": (Description, "name examples text"),
    "text_label": (TextLabel, "name phrases language weights direction bias stemming"),
    "feature_label": (FeatureLabel, "model column"),
    "feature_model": (FeatureModel, "encoder scaling linear"),
    "linear": (LinearModel, "weights intercept"),
    "scaling": (Scaling, "to_unit_rows minimum spread mean factor idf"),
    # Features.
    "encoder": (FeatureEncoder, "raw_names plain_words feature_names_in_ n_features_in_ parts_"),
    "numbers": (Numbers, "scale medians factors offsets"),
    "categories": (Categories, "seen"),
    "terms": (
        TermVectorizer,
        "plain min_rows max_terms asked_language=language language_ vocabulary_ spellings_ "
        "topical_ idf_ stemming_",
    ),
    "stemming": (Stemming, "language plain as_release_2 fitted"),
    # The model of the known tags.
    "known": (KnownModel, "encoder stack outputs precisions"),
    "held_out": (HeldOut, "rows labels probabilities"),
    "kernel_stack": (
        KernelStack,
        "embedder measure at_least_one threshold max_exact_rows n_landmarks random_state "
        "n_features_in_ n_labels_ label_names_ classes_ varying_labels_ thresholds_ "
        "_always_positive _label_dtype _beside_text _fitted_on_text _vector_width _precision "
        "_encoder _term_weights _column_encoder _column_weighting _stack _repeats _row_exponent "
        "_strips_html tag_list",
    ),
    "count_weighting": (CountWeighting, "weights"),
    "standardizing": (Standardizing, "mean deviation"),
    "mixed_weighting": (MixedWeighting, "measured measurements counts measured_share"),
    "stack": (Stack, "anchors views words names n_listed profile_anchors profile_view joiner"),
    "anchors": (Anchors, "transposed lengths spread"),
    "view": (View, "weights intercept kernel columns"),
    "kernel": (Kernel, "sharpness penalty"),
    "telling_words": (TellingWords, "precision"),
    "label_names": (LabelNames, "terms vectors"),
    "joiner": (Joiner, "traits network slope intercept"),
    "label_traits": (LabelTraits, "share skill deviation"),
    "network": (Network, "direct bias hidden hidden_bias output"),
    "repeats": (Repeats, "keys counts sums strength"),
    # The audit.
    "audit": (Audit, "quality synonyms missing wrong"),
    "quality": (Quality, "support precision recall f1 verdict"),
    "synonyms": (Synonyms, "tag other score n_shared"),
    "queue": (Queue, "rows tags scores"),
}


def _fields(listing: str) -> dict[str, str]:
    pairs = (field.rpartition("=") for field in listing.split())
    return {stored or attribute.strip("_"): attribute for stored, _, attribute in pairs}


CLASSES = {kind: cls for kind, (cls, _) in _KINDS.items()}
# For each kind, the attribute behind each stored field.
FIELDS = {kind: _fields(listing) for kind, (_, listing) in _KINDS.items()}
