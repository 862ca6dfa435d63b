"""Find every row of one class: rank the rows, offer them, and bound how many are left."""
