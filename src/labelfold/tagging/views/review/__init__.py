"""The page that ``labelfold review`` serves."""
