"""The folder on disk: its format, its lock and its migrations."""
