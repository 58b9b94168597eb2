# Needs the `slurm` extra. Memory and time come from the rules, and grow on each retry.
executor: slurm
jobs: 200
local-cores: 2
retries: 2
keep-going: true
latency-wait: 60
# Most clusters want these:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
