"""Every decision, the latest first."""

import numpy as np

from labelfold.tagging.views.findings import Findings
from labelfold.tagging.views.review.query import Context, Paged, Query

_PER_PAGE = 100


def history(findings: Findings, query: Query) -> Context:
    places = np.arange(len(findings.project.entries))[::-1]
    return {"paged": Paged.of(places, query, _PER_PAGE), "page_size": _PER_PAGE}
