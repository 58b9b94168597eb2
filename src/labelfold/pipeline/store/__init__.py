"""The files under ``results/``."""
