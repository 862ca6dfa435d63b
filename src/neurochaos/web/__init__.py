"""The labelling page and the report, which share their templates."""
