rule collect:
    """Gather a study's scores into metrics.parquet."""
    input:
        unpack(plan.inputs("collect")),
    output:
        **plan.outputs("collect"),
    log:
        plan.log("collect"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **plan.resources("collect"),
    shell:
        "step collect {wildcards.study} &> {log}"


rule compare:
    """Run the significance tests."""
    input:
        unpack(plan.inputs("compare")),
    output:
        **plan.outputs("compare"),
    log:
        plan.log("compare"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **plan.resources("compare"),
    shell:
        "step compare {wildcards.study} &> {log}"


rule tables:
    """Write the tables as CSV, Markdown and LaTeX."""
    input:
        unpack(plan.inputs("tables")),
    output:
        **plan.outputs("tables"),
    log:
        plan.log("tables"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **plan.resources("tables"),
    shell:
        "step tables {wildcards.study} &> {log}"


rule figures:
    """Draw the figures as PDF and PNG."""
    input:
        unpack(plan.inputs("figures")),
    output:
        **plan.outputs("figures"),
    log:
        plan.log("figures"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **plan.resources("figures"),
    shell:
        "step figures {wildcards.study} &> {log}"


rule report:
    """Write the study's page."""
    input:
        unpack(plan.inputs("report")),
    output:
        **plan.outputs("report"),
    log:
        plan.log("report"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **plan.resources("report"),
    shell:
        "step report {wildcards.study} &> {log}"
