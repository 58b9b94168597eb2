from typer.testing import CliRunner

from labelfold.cli import app

TABLE = (
    "Export\n\nid;body;tags\n1;card charged;Billing,refund\n2;\x1b[2Jlost card;billing\n3;late;\n"
)


def describe(tmp_path, *options):
    (tmp_path / "t.csv").write_text(TABLE)
    result = CliRunner().invoke(app, ["describe", str(tmp_path / "t.csv"), *options], color=True)
    assert result.exit_code == 0
    assert "\x1b" not in result.stdout
    return [" ".join(line.split()) for line in result.stdout.splitlines()]


def test_choices_and_statistics(tmp_path):
    expected = {
        "Fields are separated by semicolons.",
        "The header is line 3; left out what is above it: 'Export'.",
        "Spellings of a tag are merged: 'Billing' as 'billing'.",
        "rows 3",
        "features once encoded 4 (41.7% not zero)",
        "labels per row 1.000",
        "distinct label sets 3",
        "rows without a label 1",
        "2 billing",
    }
    assert expected <= set(describe(tmp_path, "--text", "body", "--labels", "tags"))


def test_a_table_can_be_looked_at_before_its_labels_are_named(tmp_path):
    assert "labels none; name their columns with --labels" in describe(tmp_path)
