"""Open the folders of earlier releases. Nothing outside this package knows their formats."""
