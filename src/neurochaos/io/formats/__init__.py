"""One module for each format of table. `opening.py` has the table of endings."""
