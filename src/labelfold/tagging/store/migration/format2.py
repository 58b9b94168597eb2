"""Format 2 had one archive, whose JSON names Python classes and their attributes."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from labelfold.errors import ArtifactError
from labelfold.features.encoder_choice import Encoder
from labelfold.methods.phrase_discovery import TextLabel
from labelfold.numerics.ridge import LinearModel
from labelfold.tagging.audit.quality import Audit
from labelfold.tagging.model.decisions import DECISIONS
from labelfold.tagging.model.matching import identify
from labelfold.tagging.model.scorers import FeatureModel
from labelfold.tagging.model.tags import Definition, Proposal, free_id, proposal_id
from labelfold.tagging.scoring.known import KnownModel
from labelfold.tagging.store.fit import Fit, Settings, Summary
from labelfold.tagging.store.folder import MODEL
from labelfold.tagging.store.migration.decisions import first_version
from labelfold.tagging.store.records import DAMAGE, build

# Today's kind for each class whose attributes have stayed the same.
_KINDS = {
    "Rows": "rows", "TextLabel": "text_label", "FeatureLabel": "feature_label",
    "LinearModel": "linear", "Scaling": "scaling", "FeatureEncoder": "encoder",
    "Numbers": "numbers", "Categories": "categories", "TermVectorizer": "terms",
    "KernelStack": "kernel_stack",
    "CountWeighting": "count_weighting", "Standardizing": "standardizing",
    "MixedWeighting": "mixed_weighting", "Stack": "stack", "Anchors": "anchors", "View": "view",
    "Kernel": "kernel", "TellingWords": "telling_words", "LabelNames": "label_names",
    "Joiner": "joiner", "LabelTraits": "label_traits", "Network": "network", "Repeats": "repeats",
    "Quality": "quality", "Synonyms": "synonyms", "Queue": "queue",
}  # fmt: skip
_TUPLES = {
    "FeatureLabel": "model column",
    "LinearModel": "weights intercept",
    "Quality": "support precision recall f1 verdict",
    "Synonyms": "tag other score n_shared",
    "Queue": "rows tags scores",
}


def read_fit(folder: Path) -> Fit:
    try:
        manifest = json.loads((folder / MODEL).read_bytes())
        with np.load(folder / Path(manifest["arrays"]).name, allow_pickle=False) as arrays:
            parts = ("rows", "tags", "scorers", "known", "audit")
            trees = (json.loads(arrays[f"{name}.json"].tobytes()) for name in parts)
            return _fit(manifest, *(_Reader(arrays).read(tree) for tree in trees))
    except (*DAMAGE, AttributeError) as error:
        raise ArtifactError(
            f"The model in {folder} is missing or damaged ({error}). Delete {MODEL} and run "
            f"'labelfold discover' again with the same --out. {DECISIONS} is kept."
        ) from error


def _fit(manifest: Any, rows: Any, file_tags: Any, scorers: Any, old: Any, audit: Any) -> Fit:
    rows = identify(rows)[0]
    version = first_version(rows, file_tags)
    definitions = [Definition(ids[0]) for ids in version.meanings.values()]
    for each in manifest["proposals"]:
        found = Proposal(
            each["id"], *(each[k] for k in ("words", "confidence", "doubtful", "listed"))
        )
        tag_id = proposal_id(each["id"], each["name"], each["words"])
        definitions.append(Definition(tag_id, _with_stems(scorers.get(each["id"]), old), found))
    known = None
    if old is not None:
        outputs = [[free_id("file", name) for name in names] for names in old.columns]
        old.stack.embedder = None
        # These had no margin for luck. With each mistake counted three times, they hold as today's.
        assured = old.precisions / (3 - 2 * old.precisions)
        known = KnownModel(old.encoder, old.stack, outputs, assured)
    settings = manifest["settings"]
    model, typed = settings.pop("embedding_model"), settings["options"].get("labels")
    summary = Summary(
        labelfold=manifest["labelfold"],
        last_proposal=manifest["last_number"],
        settings=Settings(
            **settings, typed_labels=typed, encoder=model and Encoder.of_release_2(model)
        ),
    )
    audit = Audit(audit.quality, audit.synonyms, audit.missing, audit.wrong)
    return Fit(summary, rows, version, definitions, known=known, audit=audit)


def _with_stems(scorer: Any, known: Any) -> Any:
    """A label recorded no stems. The known tags' terms show what the stemmer gave at the time."""
    terms: Any = getattr(known and known.stack, "_encoder", None)
    if isinstance(scorer, TextLabel) and getattr(terms, "language_", None) == scorer.language:
        return replace(scorer, stemming=terms.index().stemming.only_for(scorer.weights))
    return scorer


def _feature_model(encoder: Any, model: Any, slopes: np.ndarray) -> FeatureModel:
    """Each of the four estimators that it could hold was linear in scaled features."""
    held = vars(model)
    if "latent_thresholds_" not in held:
        weights, offsets = model.coef_.T, model.intercept_ - model.thresholds_
    elif "_n_known" in held:
        weights, intercept = (each[..., model._n_known :] for each in model._linear)
        offsets = (intercept if intercept.size else 0) - model.latent_thresholds_
    else:
        weights, offsets = (
            held.get("_latent_weights", model.latent_coef_).T,
            -model.latent_thresholds_,
        )
    scaling = held.get("_weigh") or model._scale
    return FeatureModel(encoder, scaling, LinearModel(weights * slopes, offsets * slopes))


class _Reader:
    """Every JSON object is ``{kind: content}``."""

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._arrays = arrays
        self._instances: list[object] = []

    def read(self, tree: Any) -> Any:
        if isinstance(tree, list):
            return [self.read(item) for item in tree]
        if not isinstance(tree, dict):
            return tree
        ((kind, content),) = tree.items()
        if kind in ("record", "instance"):
            return self._object(content[0].partition(":")[2], content[1])
        content = self.read(content)
        match kind:
            case "dict":
                return dict(zip(*content, strict=True))
            case "csr" | "csc":
                return getattr(sparse, f"{kind}_array")(tuple(content[:3]), tuple(content[3]))
            case "frame":
                return pd.DataFrame(dict(enumerate(content[1]))).set_axis(content[0], axis=1)
            case "categories":
                return pd.Categorical.from_codes(*content)
            case "objects" | "index":
                return np.array(content, dtype=object)
            case "strings":
                return pd.array(content, dtype="str")
        simple = {"array": self._arrays.__getitem__, "same": self._instances.__getitem__}
        return (simple | {"dtype": np.dtype, "tuple": tuple})[kind](content)  # type: ignore[operator]

    def _object(self, name: str, content: Any) -> Any:
        if isinstance(content, list):
            fields = zip(_TUPLES[name].split(), self.read(content), strict=True)
            return build(_KINDS[name], dict(fields))
        number = len(self._instances)
        self._instances.append(None)
        held = {key: self.read(item) for key, item in content.items()}
        if name == "FeatureModel":
            self._instances[number] = _feature_model(**held)
        elif name in _KINDS:
            self._instances[number] = build(_KINDS[name], held)
        else:
            self._instances[number] = SimpleNamespace(**held)
        return self._instances[number]
