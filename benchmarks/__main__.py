"""Print the benchmark tables as Markdown. Exits with 1 if two sides of a comparison disagree."""

import argparse
import os
import sys
from functools import partial
from statistics import geometric_mean

from benchmarks.arithmetic import dlcl_operations, multiply_rate
from benchmarks.comparisons import COMPARISONS, DLCL_DATASETS
from benchmarks.measure import measure
from benchmarks.scale import SCALE_CASES
from labelfold.errors import LabelfoldError, suggest

CASES = [*COMPARISONS, *SCALE_CASES]


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(columns):
    print()
    print_row(*columns.split(", "))
    print_row(*["---"] * len(columns.split(", ")))


def run_comparisons(names):
    """Print the comparisons, and return the names of those whose sides disagree."""
    print_header("Case, Ours (s), First run (s), Baseline (s), Ratio, Target, Peak MB, Gap")
    seconds, ratios, disagreeing = {}, {}, []
    for name in names:
        case = COMPARISONS[name]
        ours, baseline = measure(case.ours), measure(case.baseline)
        gap = case.gap(ours.result, baseline.result)
        if not gap <= case.tolerance:
            disagreeing.append(name)
        seconds[name], ratios[name] = ours.seconds, baseline.seconds / ours.seconds
        print_row(
            name,
            *(f"{value:.3g}" for value in (ours.seconds, ours.first_seconds, baseline.seconds)),
            f"{ratios[name]:.3g}",
            f"{case.target:.2g}{'' if ratios[name] >= case.target else ', missed'}",
            f"{ours.peak_megabytes:.0f} / {baseline.peak_megabytes:.0f}",
            f"{gap:.1g}{', too large' if name in disagreeing else ''}",
        )
    if datasets := [dataset for dataset in DLCL_DATASETS if f"dlcl/{dataset}" in names]:
        mean = geometric_mean(ratios[f"dlcl/{dataset}"] for dataset in datasets)
        print(f"\nDLCL's geometric mean ratio: {mean:.3g}")
        print_rates({dataset: seconds[f"dlcl/{dataset}"] for dataset in datasets})
    return disagreeing


def print_rates(seconds):
    peak = multiply_rate()
    print_header(f"DLCL on, GFLOP/s, Share of {peak / 1e9:.0f} GFLOP/s (dense float32 product)")
    for dataset, duration in seconds.items():
        rate = dlcl_operations(dataset) / duration
        print_row(dataset, f"{rate / 1e9:.0f}", f"{rate / peak:.0%}")


def run_scale(names):
    print_header("Case, Rows x features x labels, Seconds, Iterations, Peak MB, Limit MB")
    for name in names:
        case = SCALE_CASES[name]
        for n_rows in (case.n_rows // 10, case.n_rows):
            run = measure(partial(case.setup, n_rows), max_runs=1)
            exceeded = ", exceeded" if run.peak_megabytes > case.limit_megabytes else ""
            print_row(
                name,
                f"{n_rows:,} x {case.n_features:,} x {case.n_labels}",
                f"{run.seconds:.3g}",
                run.result or "",
                f"{run.peak_megabytes:.0f}",
                f"{case.limit_megabytes}{exceeded}",
            )


def parse_arguments():
    """The names of the chosen cases."""
    groups = dict.fromkeys(name.split("/")[0] for name in CASES)
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "cases",
        nargs="*",
        help=f"any of {', '.join(CASES)}, or the part before the slash; all by default",
    )
    wanted = parser.parse_args().cases or groups
    for name in wanted:
        if name not in (*CASES, *groups):
            parser.error(f"There is no case {name!r}. {suggest(name, {*CASES, *groups})}")
    return [name for name in CASES if name in wanted or name.split("/")[0] in wanted]


def main():
    names = parse_arguments()
    # For libraries that a measured process loads after its threads were limited.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    disagreeing = []
    try:
        if compared := [name for name in names if name in COMPARISONS]:
            disagreeing = run_comparisons(compared)
        if scaled := [name for name in names if name in SCALE_CASES]:
            run_scale(scaled)
    except LabelfoldError as error:
        sys.exit(str(error))
    if disagreeing:
        sys.exit(f"The results disagree in {', '.join(disagreeing)}.")


if __name__ == "__main__":
    main()
