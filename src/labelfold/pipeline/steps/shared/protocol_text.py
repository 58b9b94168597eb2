"""A study's protocol in plain sentences, for its report."""

from labelfold.pipeline.config.schema import Conditions, Estimator, LabelRules, Scheme
from labelfold.pipeline.settings import Summary
from labelfold.report.study.naming import listing, percent

_EMPTY_ROWS = {
    "skip": "Test rows with no true label are left out of the row-wise ranking metrics.",
    "count": (
        "Test rows with no known label count, with average precision 0, one-error 1, ranking loss "
        "0, coverage −1/q and instance AUC 0. This is the convention of the DLCL paper; it makes "
        "the figures depend on the share of such rows. In the example-based metrics and those at k "
        "they count as 0."
    ),
}
_DAMAGE = {
    "missing_labels": "{} of the positive labels are removed at random.",
    "wrong_labels": "Wrong labels are added at random, as many as {} of the positive ones.",
    "rows": "{} of the rows are kept.",
}
_THRESHOLDS = {
    "global_f1": "one threshold for all labels, tuned for F1 on held-out scores",
    "per_label_f1": "a threshold for each label, tuned for F1 on held-out scores",
}


def describe_protocol(settings: Summary) -> dict[str, str]:
    """Headings and sentences, in the order to show them."""
    entry = settings.entry
    protocol = {
        "Splits": " ".join([_splits(settings), *_groups(settings)]),
        "Labels": _labels(entry.labels),
        "Training data": _conditions(entry.training),
        "Preprocessing": _preprocessing(settings),
        "Tuning": _tuning(settings),
        "Thresholds": _thresholds(entry.threshold),
        "Empty rows": _EMPTY_ROWS[entry.empty_rows],
        "Seed": f"{entry.seed}. All methods see the same rows.",
    }
    if entry.absent_labels == "count":
        protocol["Absent labels"] = "A label with no test positive counts as 0, as in scikit-learn."
    if (absent := entry.tests.control) != settings.control:
        protocol["Control"] = f"{absent} is not among the methods, so the first stands in for it."
    return {heading: text for heading, text in protocol.items() if text}


def limit_on_candidates(settings: Summary) -> str:
    """What cuts a grid that is too large, as the subject of a sentence."""
    asked, allowed = settings.entry.tuning, settings.tuning
    by_budget = asked and allowed and asked.candidates != allowed.candidates
    return f"The {settings.budget} budget" if by_budget else "The study's tuning.candidates"


def _splits(settings: Summary) -> str:
    datasets: dict[str, list[str]] = {}
    for name, count in settings.n_splits.items():
        datasets.setdefault(_scheme(settings.entry.splits.of(name), count), []).append(name)
    if len(datasets) == 1:
        return next(iter(datasets))
    return " ".join(f"On {listing(names)}: {text}" for text, names in datasets.items())


def _scheme(scheme: Scheme, n_splits: int) -> str:
    if scheme.kind == "predefined":
        seeds = f", with {n_splits} seeds" * (n_splits > 1)
        return (
            f"Each dataset's own training and test parts{seeds}. A validation part, if there is "
            "one, takes the place of folds in tuning and for the study's threshold."
        )
    if scheme.kind == "column":
        planned, text = scheme.folds, "Cross-validation on each dataset's own folds"
    elif scheme.kind == "random":
        planned = scheme.repeats
        text = f"Random splits with {scheme.test_share:.0%} of the rows for testing"
    else:
        planned = scheme.repeats * scheme.folds
        manner = "Iteratively stratified" if scheme.kind == "stratified" else "Random"
        text = f"{manner} {scheme.folds}-fold cross-validation"
    if n_splits < planned:
        return f"{text}: the first {n_splits} of {planned}, as the budget allows."
    return f"{text}: {n_splits} in all."


def _groups(settings: Summary) -> list[str]:
    return [
        f"Rows of {dataset} with the same {column} stay together, also in tuning."
        for dataset, column in settings.groups.items()
    ]


def _conditions(training: Conditions) -> str:
    damage = [_DAMAGE[kind].format(listing(map(percent, xs), "or")) for kind, xs in training if xs]
    alike = (
        "One kind of damage is done at a time. All methods, their tuning and their thresholds see "
        "the same damaged data and no other. Test rows are intact."
    )
    return " ".join([*damage, alike]) if damage else ""


def _thresholds(rule: float | str | None) -> str:
    if rule is None:
        return "Each method uses its own rule."
    if isinstance(rule, str):
        return f"Every method uses {_THRESHOLDS[rule]}."
    return f"Every method predicts the labels that it scores above {rule:g}."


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


def _tuning(settings: Summary) -> str:
    if (tuning := settings.tuning) is None:
        return "None: each method runs with its configured parameters."
    text = (
        f"{tuning.folds}-fold cross-validation of {tuning.metric} on the training rows and "
        "known labels of each split"
    )
    if settings.entry.tuning and (asked := settings.entry.tuning.folds) > tuning.folds:
        text += f" (the budget allows fewer folds than the study's {asked})"
    if (most := tuning.candidates) is None:
        return f"{text}, over whole grids."
    return (
        f"{text}. Of a grid with more than {most} points, a seeded sample of {most - 1} competes "
        "with the untuned setting."
    )
