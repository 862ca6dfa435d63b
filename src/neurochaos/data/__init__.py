"""What cells mean: the one place where a cell becomes a number, a category or a label."""
