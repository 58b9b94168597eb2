"""How many cores a computation may take."""

import os

from joblib import cpu_count


def n_threads() -> int:
    """All that this process may use, unless ``OMP_NUM_THREADS`` says otherwise."""
    # OpenMP takes a list, with a number for each level of nesting.
    first = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return (int(first) if first.isdecimal() else 0) or cpu_count()
