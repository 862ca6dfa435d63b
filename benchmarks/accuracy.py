"""Rebuild the default model's figures: `python benchmarks/accuracy.py [SECTION ...]`.

Every figure is a mean over the seeded draws of docs/results.md. Draws run in parallel, each on
one thread. `--seeds FIRST LAST` picks other draws, for trying changes without tuning to these.
"""

import ablation
import images
import tables
import trust
from protocol import run_sections

SECTIONS = {
    "tables": tables.accuracy,
    "suggest": tables.suggestions,
    "trust": trust.calibration,
    "unfamiliar": trust.unfamiliar,
    "images": images.accuracy,
    "unlabelled-images": images.unlabelled,
    "suggest-images": images.suggestions,
    "ablation": ablation.parts,
    "control": ablation.tuned_control,
    "other-tables": tables.other,
}

if __name__ == "__main__":
    run_sections(SECTIONS, __doc__)
