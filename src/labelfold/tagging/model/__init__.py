"""Tags, rows, decisions and who put which tag on a row. Nothing here reads or writes a file."""
