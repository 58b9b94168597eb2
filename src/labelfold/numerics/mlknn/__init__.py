"""The posterior of ML-kNN."""
