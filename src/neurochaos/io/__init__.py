"""Read tables and folders, and write them back."""
