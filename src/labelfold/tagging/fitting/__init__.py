"""From a table and the folder as it stands to the next fit."""
