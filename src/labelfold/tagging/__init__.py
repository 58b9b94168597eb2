"""The job behind ``labelfold discover``: propose new labels, and find known ones that rows lack."""
