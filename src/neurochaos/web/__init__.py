"""One self-contained page about a run of `neurochaos label`."""

from neurochaos.web.page import write_report

__all__ = ["write_report"]
