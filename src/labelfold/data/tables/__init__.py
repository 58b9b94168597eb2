"""Readers for tables: CSV, TSV, xlsx, Parquet, JSON and fastText lines."""
