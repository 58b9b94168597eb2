"""Starting a job, with the resources that it needs."""
