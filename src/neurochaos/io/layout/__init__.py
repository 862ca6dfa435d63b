"""Find the table among whatever else people put in a file."""
