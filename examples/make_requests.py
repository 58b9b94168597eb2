"""Write real tagged text for the guide: requests.csv, and later.csv with rows that it lacks.

The requests to a bank are from NLU++ (Casanueva et al., 2022, CC BY 4.0), and are downloaded once.
"""

import sys
from itertools import compress
from pathlib import Path

import pandas as pd

from labelfold.data import load_dataset

# Left out of requests.csv, so that there is something to discover.
HIDDEN = {"mortgage", "overdraft", "cheque", "direct_debit", "standing_order", "loan"}


def write_requests(folder: Path) -> None:
    data = load_dataset("nlupp_banking")
    tags = [set(compress(data.label_names, row)) for row in data.Y]
    table = pd.DataFrame({"text": data.texts, "tags": tags}).rename_axis("id")
    first, later = table[table.index % 5 > 0], table[table.index % 5 == 0]
    for name, rows, hidden in [("requests.csv", first, HIDDEN), ("later.csv", later, set())]:
        content = rows.assign(tags=[", ".join(sorted(t - hidden)) for t in rows["tags"]]).to_csv()
        if (path := folder / name).exists() and path.read_text("utf-8") != content:
            sys.exit(f"{path} already exists, and holds something else.")
        path.write_text(content, "utf-8")


if __name__ == "__main__":
    write_requests(Path())
    print("Wrote requests.csv and later.csv")
