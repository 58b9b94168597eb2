rule download:
    """Fetch a catalog dataset, and check its checksums."""
    input:
        receipts=plan.receipts("download"),
    output:
        receipt="results/downloads/{dataset}/download.receipt.json",
    log:
        "results/logs/downloads/{dataset}/download.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        **plan.resources("download"),
    params:
        step=plan.step,
    shell:
        "{params.step} download {wildcards.dataset} 2>&1 | tee {log}"


rule parse:
    """Read a dataset, downloaded or local, into arrays."""
    input:
        local=plan.local_files("parse"),
        receipts=plan.receipts("parse"),
    output:
        dataset="results/datasets/{dataset}/dataset.npz",
        features="results/datasets/{dataset}/features.parquet",
        receipt="results/datasets/{dataset}/parse.receipt.json",
    log:
        "results/logs/datasets/{dataset}/parse.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        **plan.resources("parse"),
    params:
        step=plan.step,
    shell:
        "{params.step} parse {wildcards.dataset} &> {log}"


rule embed:
    """Compute the sentence vectors of a dataset's texts."""
    input:
        dataset=ancient("results/datasets/{dataset}/dataset.npz"),
        features=ancient("results/datasets/{dataset}/features.parquet"),
        model=plan.local_files("embed"),
        receipts=plan.receipts("embed"),
    output:
        vectors="results/embeddings/{dataset}/vectors.npz",
        receipt="results/embeddings/{dataset}/embed.receipt.json",
    log:
        "results/logs/embeddings/{dataset}/embed.log",
    conda:
        "../../envs/environment.yaml"
    threads: 2
    resources:
        **plan.resources("embed"),
    params:
        step=plan.step,
    shell:
        "{params.step} embed {wildcards.dataset} &> {log}"


rule split:
    """Choose known and hidden labels, and training and test rows."""
    input:
        dataset=ancient("results/datasets/{dataset}/dataset.npz"),
        receipts=plan.receipts("split"),
    output:
        split="results/splits/{protocol}/{dataset}/{split}/split.npz",
        receipt="results/splits/{protocol}/{dataset}/{split}/split.receipt.json",
    log:
        "results/logs/splits/{protocol}/{dataset}/{split}/split.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        **plan.resources("split"),
    params:
        step=plan.step,
    shell:
        "{params.step} split {wildcards.protocol} {wildcards.dataset} {wildcards.split} &> {log}"


rule export:
    """Write a study's data and splits in plain formats, for a rival in another program."""
    input:
        datasets=plan.needed("export", "results/datasets/{dataset}/dataset.npz"),
        splits=plan.needed("export", "results/splits/{protocol}/{dataset}/{split}/split.npz"),
        receipts=plan.receipts("export"),
    output:
        splits=directory("results/studies/{study}/splits"),
        receipt="results/studies/{study}/export.receipt.json",
    log:
        "results/logs/studies/{study}/export.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        **plan.resources("export"),
    params:
        step=plan.step,
    shell:
        "{params.step} export {wildcards.study} &> {log}"
