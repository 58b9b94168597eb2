"""A folder in which a release's ``discover`` stored a model tags new rows as it did then."""

import pandas as pd
import pytest

from examples.make_tickets import write_tickets


def test_applying_gives_the_same_probabilities(release, today, tmp_path):
    if not (release.root / "src/labelfold/cli/apply.py").exists():
        pytest.skip("this release stores no model; tests/tagging opens its folder")
    write_tickets(tmp_path)
    reading = ["tickets.csv", "--text=body", "--labels=tags"]
    release.labelfold("discover", *reading, "--out=found", cwd=tmp_path)
    with (tmp_path / "found/decisions.jsonl").open("a") as decisions:
        print('{"decision": "accept", "label": "new_1"}', file=decisions)
    tagged = []
    for checkout in (release, today):
        out = tmp_path / f"tagged{len(tagged)}.csv"
        checkout.labelfold("apply", "found", "new_tickets.csv", "--out", out, cwd=tmp_path)
        tagged.append(pd.read_csv(out))
    then, now = tagged
    assert then.columns.str.startswith("p_").sum() == 6
    pd.testing.assert_frame_equal(now[then.columns], then, atol=1e-3)
