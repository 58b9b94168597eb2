rule tune:
    """Choose hyper-parameters by cross-validation on the training rows."""
    input:
        dataset=ancient("results/datasets/{dataset}/dataset.npz"),
        features=ancient("results/datasets/{dataset}/features.parquet"),
        split=ancient("results/splits/{protocol}/{dataset}/{split}/split.npz"),
        vectors=plan.needed("tune", "results/embeddings/{dataset}/vectors.npz"),
        depends=plan.local_files("tune"),
        receipts=plan.receipts("tune"),
    output:
        search="results/runs/{protocol}/{dataset}/{method}/{split}/search.parquet",
        best="results/runs/{protocol}/{dataset}/{method}/{split}/best.json",
        receipt="results/runs/{protocol}/{dataset}/{method}/{split}/tune.receipt.json",
    log:
        "results/logs/runs/{protocol}/{dataset}/{method}/{split}/tune.log",
    conda:
        plan.environment("tune", "../../envs/environment.yaml")
    threads: plan.threads("tune")
    resources:
        **plan.resources("tune"),
    params:
        step=plan.step,
    shell:
        "{params.step} tune {wildcards.protocol} {wildcards.dataset} {wildcards.method} {wildcards.split} &> {log}"


rule fit:
    """Fit on the training rows, and store scores for the test rows."""
    input:
        dataset=ancient("results/datasets/{dataset}/dataset.npz"),
        features=ancient("results/datasets/{dataset}/features.parquet"),
        split=ancient("results/splits/{protocol}/{dataset}/{split}/split.npz"),
        best=plan.needed("fit", "results/runs/{protocol}/{dataset}/{method}/{split}/best.json"),
        vectors=plan.needed("fit", "results/embeddings/{dataset}/vectors.npz"),
        depends=plan.local_files("fit"),
        receipts=plan.receipts("fit"),
    output:
        predictions="results/runs/{protocol}/{dataset}/{method}/{split}/predictions.npz",
        model=(
            "results/runs/{protocol}/{dataset}/{method}/{split}/model.joblib"
            if plan.store_models
            else []
        ),
        receipt="results/runs/{protocol}/{dataset}/{method}/{split}/fit.receipt.json",
    log:
        "results/logs/runs/{protocol}/{dataset}/{method}/{split}/fit.log",
    conda:
        plan.environment("fit", "../../envs/environment.yaml")
    threads: plan.threads("fit")
    resources:
        **plan.resources("fit"),
    params:
        step=plan.step,
    shell:
        "{params.step} fit {wildcards.protocol} {wildcards.dataset} {wildcards.method} {wildcards.split} &> {log}"


rule score:
    """Measure a method on all splits of a dataset."""
    input:
        dataset=ancient("results/datasets/{dataset}/dataset.npz"),
        splits=plan.needed("score", "results/splits/{protocol}/{dataset}/{split}/split.npz"),
        predictions=plan.needed(
            "score", "results/runs/{protocol}/{dataset}/{method}/{split}/predictions.npz"
        ),
        depends=plan.local_files("score"),
        receipts=plan.receipts("score"),
    output:
        scores=multiext("results/runs/{protocol}/{dataset}/{method}/", *SCORES),
        receipt="results/runs/{protocol}/{dataset}/{method}/score.receipt.json",
    log:
        "results/logs/runs/{protocol}/{dataset}/{method}/score.log",
    localrule: True
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        **plan.resources("score"),
    params:
        step=plan.step,
    shell:
        "{params.step} score {wildcards.protocol} {wildcards.dataset} {wildcards.method} &> {log}"


rule references:
    """Measure the trivial discoverers and the supervised ceiling."""
    input:
        dataset=ancient("results/datasets/{dataset}/dataset.npz"),
        features=ancient("results/datasets/{dataset}/features.parquet"),
        splits=plan.needed("references", "results/splits/{protocol}/{dataset}/{split}/split.npz"),
        vectors=plan.needed("references", "results/embeddings/{dataset}/vectors.npz"),
        depends=plan.local_files("references"),
        receipts=plan.receipts("references"),
    output:
        metrics="results/references/{protocol}/{dataset}/metrics.parquet",
        receipt="results/references/{protocol}/{dataset}/references.receipt.json",
    log:
        "results/logs/references/{protocol}/{dataset}/references.log",
    conda:
        "../../envs/environment.yaml"
    threads: 1
    resources:
        **plan.resources("references"),
    params:
        step=plan.step,
    shell:
        "{params.step} references {wildcards.protocol} {wildcards.dataset} &> {log}"
