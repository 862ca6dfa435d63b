"""The labelling page and the report, which share their templates."""

from neurochaos.web.report import write_report

__all__ = ["write_report"]
