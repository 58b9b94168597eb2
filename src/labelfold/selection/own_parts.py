"""Splits that come with a dataset."""

from labelfold.errors import DataError


def check_own_parts(name: str, kind: str, folds: int, has_test: bool, own_folds: int) -> None:
    """Refuse "predefined" without a test part, and "column" without so many ``folds``."""
    as_column = f"Set `splits: {{kind: column, folds: {own_folds}}}`."
    if kind == "predefined":
        if has_test:
            return
        if own_folds:
            raise DataError(f"The dataset {name} has folds and no test part. {as_column}")
        raise DataError(
            f"The dataset {name} has no predefined test part. Give it a `test` file, or another "
            f"kind of splits: `splits: {{per_dataset: {{{name}: {{kind: kfold}}}}}}`."
        )
    if not own_folds:
        advice = "Set `kind: predefined`." if has_test else "Name it under `folds`."
        raise DataError(f"The dataset {name} has no column of folds. {advice}")
    # Jobs are planned before any dataset is parsed, so the config has to state the number.
    if own_folds != folds:
        raise DataError(
            f"The dataset {name} has {own_folds} folds, and the study {folds}. {as_column}"
        )
