"""What the workflow runs: config, the plan of jobs, result files and one module per step."""
