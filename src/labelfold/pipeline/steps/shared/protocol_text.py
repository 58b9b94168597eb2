"""A study's protocol in plain sentences, for its report."""

from labelfold.pipeline.config.schema import Estimator, LabelRules, Splits, Tuning
from labelfold.pipeline.settings import Summary

_EMPTY_ROWS = {
    "skip": "Test rows with no true label are left out of the row-wise ranking metrics.",
    "count": (
        "Test rows with no known label count, with average precision 0, one-error 1, ranking loss "
        "0, coverage −1/q and instance AUC 0. This is the convention of the DLCL paper; it makes "
        "the figures depend on the share of such rows."
    ),
}


def describe_protocol(settings: Summary) -> dict[str, str]:
    """Headings and sentences, in the order to show them."""
    protocol = {
        "Splits": _splits(settings.entry.splits, settings.n_splits),
        "Labels": _labels(settings.entry.labels),
        "Preprocessing": _preprocessing(settings),
        "Tuning": _tuning(settings.tuning),
        "Empty rows": _EMPTY_ROWS[settings.entry.empty_rows],
        "Seed": f"{settings.entry.seed}. All methods see the same rows.",
    }
    if (absent := settings.entry.tests.control) != settings.control:
        protocol["Control"] = f"{absent} is not among the methods, so the first stands in for it."
    return protocol


def _splits(scheme: Splits, n_run: int) -> str:
    if scheme.kind == "predefined":
        return "Each dataset's own training and test parts."
    planned = scheme.repeats
    if scheme.kind == "random":
        text = f"Random splits with {scheme.test_share:.0%} of the rows for testing"
    else:
        planned *= scheme.folds
        manner = "Iteratively stratified" if scheme.kind == "stratified" else "Random"
        text = f"{manner} {scheme.folds}-fold cross-validation"
    if n_run < planned:
        return f"{text}: the first {n_run} of {planned}, as the budget allows."
    return f"{text}: {n_run} in all."


def _labels(rules: LabelRules) -> str:
    conditions = []
    if rules.min_positives:
        conditions.append(f"at least {rules.min_positives} positives")
    if rules.max_imbalance:
        conditions.append(f"an imbalance ratio of at most {rules.max_imbalance:g}")
    sentences = ["All labels are used."]
    if conditions:
        sentences = [f"Labels with {' and '.join(conditions)} in the whole dataset are used."]
    if min(rules.known_shares) < 1:
        shares = ", ".join(f"{100 * share:g}%" for share in rules.known_shares)
        which = "The first" if rules.hide == "last" else "A random"
        sentences.append(f"{which} {shares} are known; the rest are hidden from every method.")
    if rules.drop_unlabelled:
        sentences.append("Rows with no known label are removed.")
    return " ".join(sentences)


def _preprocessing(settings: Summary) -> str:
    places = {"all datasets": settings.entry.preprocess}
    places |= dict(sorted(settings.entry.preprocess_dataset.items()))
    places |= {str(method.title): method.preprocess for method in settings.methods.values()}
    steps = [
        f"{' then '.join(map(_call, entries))} for {place}"
        for place, entries in places.items()
        if entries
    ]
    if not steps:
        return "None beyond what each method does itself."
    return f"Fitted on training rows only: {'; '.join(steps)}."


def _call(entry: Estimator) -> str:
    params = ", ".join(f"{key}={value}" for key, value in sorted(entry.params.items()))
    return f"{entry.class_.rpartition('.')[2]}({params})"


def _tuning(tuning: Tuning | None) -> str:
    if tuning is None:
        return "None: each method runs with its configured parameters."
    text = (
        f"{tuning.folds}-fold cross-validation of {tuning.metric} on the training rows and "
        "known labels of each split"
    )
    if (most := tuning.candidates) is None:
        return f"{text}, over whole grids."
    return (
        f"{text}. Of a grid with more than {most} points, a seeded sample of {most - 1} competes "
        "with the untuned setting."
    )
