"""Readers for tables with named columns: CSV, TSV, xlsx, Parquet and JSON Lines."""
