"""Splitting rows and labels, and searching for hyper-parameters."""
