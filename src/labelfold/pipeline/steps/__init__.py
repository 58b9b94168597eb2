"""One module per rule. Each has a function ``run(job)``."""
