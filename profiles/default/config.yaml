# Snakemake applies this profile by itself. Command-line options take precedence.
# Studies have thousands of short jobs, for which the default scheduler is five times slower.
scheduler: greedy
rerun-incomplete: true
show-failed-logs: true
