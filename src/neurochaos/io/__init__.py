"""Read and write tables, image folders and models."""
