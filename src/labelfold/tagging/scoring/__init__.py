"""The models that score tags, and the one function that turns their scores into tags."""
