"""The models behind tags and proposals, and what they say about the known tags."""
