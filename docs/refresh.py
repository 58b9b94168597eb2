"""Copy the tables and figures of finished studies into the manual. `make reproduce` runs this.

A page asks for a table with ``<!-- table: STUDY/NAME -->`` up to ``<!-- end -->``, and for a figure
by linking to ``figures/STUDY.NAME.png``.
"""

import re
import shutil
from pathlib import Path

import pandas as pd

DOCS = Path(__file__).parent
STUDIES = Path("results/studies")
PAPERS = ("dlcl", "cocoa", "reliab")
DEVELOPMENT = {"arts", "corel16k001", "medical", "rcv1s1", "stackex_chemistry", "stackex_cs"}
DISCOVERERS = {
    "guided": "GuidedDiscovery",
    "nmf": "NMF",
    "dlcl": "DLCL",
    "all_positive": "Every label",
    "ceiling": "Ceiling",
}


def table(study: str, name: str) -> str:
    """A table of a study as Markdown."""
    if name == "halves":
        return halves(study)
    return (STUDIES / study / "tables" / f"{name}.md").read_text("utf-8").strip()


def halves(study: str) -> str:
    """Matched F1 on the datasets that GuidedDiscovery was developed on, and on the others."""
    rows = pd.read_parquet(STUDIES / study / "metrics.parquet").query("metric == 'matched_f1'")
    means = rows.pivot_table("value", "dataset", "method")
    means = means[list(DISCOVERERS)].rename(columns=DISCOVERERS)
    seen = means.index.isin(DEVELOPMENT)
    parts = {"Development half": means[seen], "Held-out half": means[~seen], "All twelve": means}
    summary = pd.DataFrame({name: part.mean() for name, part in parts.items()}).T
    return summary.to_markdown(floatfmt=".3f")


def refresh(page: Path) -> None:
    """Rewrite a page's tables, and copy its figures."""
    text = re.sub(
        r"(<!-- table: (\w+)/(\w+) -->).*?(<!-- end -->)",
        lambda found: f"{found[1]}\n{table(found[2], found[3])}\n{found[4]}",
        page.read_text("utf-8"),
        flags=re.DOTALL,
    )
    page.write_text(text, "utf-8")
    for study, name in re.findall(r"figures/(\w+)\.(\w+)\.png", text):
        source = STUDIES / study / "figures" / f"{name}.png"
        shutil.copy(source, DOCS / "figures" / f"{study}.{name}.png")


if __name__ == "__main__":
    (DOCS / "figures").mkdir(exist_ok=True)
    for path in [DOCS.parent / "README.md", *DOCS.rglob("*.md")]:
        refresh(path)
    means = {study: pd.read_csv(STUDIES / study / "tables/means.csv") for study in PAPERS}
    combined = pd.concat(means, names=["study"]).reset_index("study")
    combined.round(4).to_csv(DOCS / "evidence/reproduction.csv", index=False)
