rule tune:
    """Choose hyper-parameters by cross-validation on the training rows."""
    input:
        unpack(plan.inputs("tune")),
    output:
        **plan.outputs("tune"),
    log:
        plan.log("tune"),
    conda:
        ENVIRONMENT
    resources:
        **plan.resources("tune"),
    shell:
        "step tune {wildcards.protocol} {wildcards.dataset} {wildcards.method} {wildcards.split} &> {log}"


rule fit:
    """Fit on the training rows, and store scores for the test rows."""
    input:
        unpack(plan.inputs("fit")),
    output:
        **plan.outputs("fit"),
    log:
        plan.log("fit"),
    conda:
        ENVIRONMENT
    resources:
        **plan.resources("fit"),
    shell:
        "step fit {wildcards.protocol} {wildcards.dataset} {wildcards.method} {wildcards.split} &> {log}"


rule score:
    """Measure a method on all splits of a dataset."""
    input:
        unpack(plan.inputs("score")),
    output:
        **plan.outputs("score"),
    log:
        plan.log("score"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **plan.resources("score"),
    shell:
        "step score {wildcards.protocol} {wildcards.dataset} {wildcards.method} &> {log}"


rule references:
    """Measure the trivial discoverers and the supervised ceiling."""
    input:
        unpack(plan.inputs("references")),
    output:
        **plan.outputs("references"),
    log:
        plan.log("references"),
    conda:
        ENVIRONMENT
    resources:
        **plan.resources("references"),
    shell:
        "step references {wildcards.protocol} {wildcards.dataset} &> {log}"
