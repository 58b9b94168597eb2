# labelfold, from download to report. `snakemake --cores N STUDY` runs a study of config.yaml.
#
# Each rule ends by writing a receipt with checksums of its settings, code, inputs and outputs.
# `plan.receipts` reruns a job when its receipt no longer holds, so data is marked ancient: file
# times decide nothing. `plan.needed` expands a path over those jobs that the config asks for.
# `{params.step} NAME` runs src/labelfold/pipeline/steps/NAME.py.

from snakemake.utils import min_version

from labelfold.pipeline.rules import Rules

min_version("9.27")

# Reads and freezes config.yaml, so that an edit during a run cannot reach its jobs.
plan = Rules.of(workflow, config)

SCORES = expand("{table}.parquet", table=["metrics", "omissions", "labels", "discoveries", "runs"])


envvars:
    *plan.variables,


wildcard_constraints:
    **dict.fromkeys(["study", "protocol", "dataset", "method", "split"], r"[\w.-]+"),


rule all:
    input:
        plan.results(*plan.default_studies),


for study in plan.studies:

    rule:
        name:
            study
        input:
            plan.results(study),


rule unknown_study:
    input:
        plan.refuse_target,
    output:
        r"{name,[\w-]+}",


include: "workflow/rules/data.smk"
include: "workflow/rules/experiment.smk"
include: "workflow/rules/analysis.smk"
