rule download:
    """Fetch a catalog dataset, and check its checksums."""
    input:
        unpack(plan.inputs("download")),
    output:
        **plan.outputs("download"),
    log:
        plan.log("download"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **plan.resources("download"),
    shell:
        "step download {wildcards.dataset} 2>&1 | tee {log}"


rule parse:
    """Read a dataset into arrays."""
    input:
        unpack(plan.inputs("parse")),
    output:
        **plan.outputs("parse"),
    log:
        plan.log("parse"),
    conda:
        ENVIRONMENT
    resources:
        **plan.resources("parse"),
    shell:
        "step parse {wildcards.dataset} &> {log}"


rule split:
    """Choose known and hidden labels, and training and test rows."""
    input:
        unpack(plan.inputs("split")),
    output:
        **plan.outputs("split"),
    log:
        plan.log("split"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **plan.resources("split"),
    shell:
        "step split {wildcards.protocol} {wildcards.dataset} {wildcards.split} &> {log}"
