"""From config files to checked settings."""
