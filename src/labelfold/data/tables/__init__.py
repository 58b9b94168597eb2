"""Readers for tables with named columns: CSV, TSV, xlsx, Parquet and JSON Lines."""

from labelfold.data.tables.read import read_table

__all__ = ["read_table"]
