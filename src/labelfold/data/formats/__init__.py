"""Readers of the formats in which multi-label benchmarks are published."""
