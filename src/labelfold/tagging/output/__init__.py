"""What ``labelfold apply`` and ``labelfold export`` write."""
