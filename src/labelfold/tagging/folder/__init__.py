"""The project on disk: the model, the decisions, and folders of earlier releases."""
