"""Labels from the cells of a table, in the ways that people and programs write them."""
