import pytest
from snakemake.cli import get_argument_parser
from snakemake.utils import available_cpu_count

from labelfold.cli.run import with_default_cores


@pytest.mark.parametrize(
    ("line", "cores"),
    [
        ("dlcl", available_cpu_count()),
        ("dlcl --config budget=quick", available_cpu_count()),
        ("dlcl --cores 3", 3),
        ("dlcl -c3", 3),
        ("dlcl --profile slurm", None),
        ("dlcl --executor touch --jobs 50", None),
    ],
)
def test_the_cores_that_snakemake_gets(line, cores, monkeypatch):
    monkeypatch.delenv("SNAKEMAKE_PROFILE", raising=False)
    parsed = get_argument_parser().parse_args(with_default_cores(line.split()))
    assert (parsed.targets, parsed.cores) == (["dlcl"], cores)
