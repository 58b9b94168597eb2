"""Fits on generated text that is too large for a d x d or an n x n matrix."""

from typing import NamedTuple

from benchmarks.datasets import generated_text
from labelfold import methods


class ScaleCase(NamedTuple):
    """A method at its defaults. It runs on a tenth of ``n_rows``, then on all."""

    method: str
    n_rows: int
    n_features: int
    n_labels: int
    limit_megabytes: int

    def setup(self, n_rows):
        X, Y = generated_text(n_rows, self.n_features, self.n_labels)
        model = getattr(methods, self.method)()
        # Loads the compiled kernels, which would blur the growth with the rows.
        model.fit(*generated_text(300, 500, 5))
        return lambda: getattr(model.fit(X, Y), "n_iter_", None)


SCALE_CASES = {
    "scale/dlcl": ScaleCase("DLCL", 100_000, 50_000, 200, 4000),
    "scale/llsf": ScaleCase("LLSF", 100_000, 50_000, 200, 4000),
    "scale/ridge": ScaleCase("RidgeRelevance", 100_000, 50_000, 200, 4000),
    "scale/mlknn": ScaleCase("MLkNN", 50_000, 2000, 100, 2000),
    "scale/kram": ScaleCase("KRAM", 50_000, 2000, 100, 2000),
    "scale/reliab": ScaleCase("RELIAB", 50_000, 2000, 100, 2000),
}
