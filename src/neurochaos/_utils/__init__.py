"""Threads, blocks of rows, limits and atomic writes."""
