"""What a fit says about the tags: their quality, their faults, and new subjects."""
