"""A person's work on one file or folder: its labels, choices, audits and outputs."""
