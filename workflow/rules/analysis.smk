rule collect:
    """Gather a study's scores into metrics.parquet and its companions."""
    input:
        datasets=plan.needed("collect", "results/datasets/{dataset}/dataset.npz"),
        splits=plan.needed("collect", "results/splits/{protocol}/{dataset}/{split}/split.npz"),
        scores=plan.needed(
            "collect", *multiext("results/runs/{protocol}/{dataset}/{method}/", *SCORES)
        ),
        references=plan.needed("collect", "results/references/{protocol}/{dataset}/metrics.parquet"),
        receipts=plan.receipts("collect"),
    output:
        scores=multiext("results/studies/{study}/", *SCORES, "datasets.parquet"),
        receipt="results/studies/{study}/collect.receipt.json",
    log:
        "results/logs/studies/{study}/collect.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        **plan.resources("collect"),
    params:
        step=plan.step,
    shell:
        "{params.step} collect {wildcards.study} &> {log}"


rule compare:
    """Run the significance tests."""
    input:
        metrics=ancient("results/studies/{study}/metrics.parquet"),
        receipts=plan.receipts("compare"),
    output:
        tests="results/studies/{study}/tests.json",
        receipt="results/studies/{study}/compare.receipt.json",
    log:
        "results/logs/studies/{study}/compare.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        **plan.resources("compare"),
    params:
        step=plan.step,
    shell:
        "{params.step} compare {wildcards.study} &> {log}"


rule tables:
    """Write the tables as CSV, Markdown and LaTeX."""
    input:
        scores=ancient(multiext("results/studies/{study}/", *SCORES, "datasets.parquet")),
        tests=ancient("results/studies/{study}/tests.json"),
        receipts=plan.receipts("tables"),
    output:
        tables=report(
            directory("results/studies/{study}/tables"),
            patterns=["{table}.csv"],
            category="{study}",
            subcategory="Tables",
            labels={"table": "{table}"},
        ),
        summary="results/studies/{study}/summary.txt",
        receipt="results/studies/{study}/tables.receipt.json",
    log:
        "results/logs/studies/{study}/tables.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        **plan.resources("tables"),
    params:
        step=plan.step,
    shell:
        "{params.step} tables {wildcards.study} &> {log}"


rule figures:
    """Draw the figures as PDF and PNG."""
    input:
        scores=ancient(multiext("results/studies/{study}/", *SCORES, "datasets.parquet")),
        tests=ancient("results/studies/{study}/tests.json"),
        receipts=plan.receipts("figures"),
    output:
        figures=report(
            directory("results/studies/{study}/figures"),
            patterns=["{figure}.png"],
            category="{study}",
            subcategory="Figures",
            labels={"figure": "{figure}"},
        ),
        receipt="results/studies/{study}/figures.receipt.json",
    log:
        "results/logs/studies/{study}/figures.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        **plan.resources("figures"),
    params:
        step=plan.step,
    shell:
        "{params.step} figures {wildcards.study} &> {log}"


rule table_or_figure:
    """Let one file of the two folders above be a target, or the input of a rule of your own."""
    input:
        receipt=plan.folder_receipt,
    output:
        update("results/studies/{study}/{kind,tables|figures}/{name,[^/]+}"),
    log:
        "results/logs/studies/{study}/{kind}/{name}.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    shell:
        "test -f {output:q} || (echo 'Error: The study has only these:'; ls $(dirname {output:q}); false) &> {log:q}"


rule report:
    """Write the study's page."""
    input:
        scores=ancient(multiext("results/studies/{study}/", *SCORES, "datasets.parquet")),
        tests=ancient("results/studies/{study}/tests.json"),
        figures=ancient("results/studies/{study}/figures"),
        receipts=plan.receipts("report"),
    output:
        page=report("results/studies/{study}/report.html", category="{study}", subcategory="Report"),
        receipt="results/studies/{study}/report.receipt.json",
    log:
        "results/logs/studies/{study}/report.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        **plan.resources("report"),
    params:
        step=plan.step,
    shell:
        "{params.step} report {wildcards.study} &> {log}"
