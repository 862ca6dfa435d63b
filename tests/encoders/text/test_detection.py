from pathlib import Path

import pandas as pd
import pytest

from neurochaos.data.frames import frame_cells
from neurochaos.data.options import Options
from neurochaos.encoders.text.encoder import TextEncoder

PATH = Path(__file__).parents[3] / "examples" / "tickets.csv"
TICKETS = pd.read_csv(PATH)
MESSAGES = TICKETS["message"].tolist()


@pytest.mark.parametrize(
    ("column", "is_text"),
    [
        (MESSAGES, True),
        ([f"第{n}个包裹到现在还没有送到家里" for n in range(80)], True),
        ([f"{message} Sent from example.com" for message in MESSAGES], True),
        ([f"T-{n:04}" for n in range(80)], False),
        ([f"{a}nna {b}erg" for a in "ABCDEFGH" for b in "KLMNOPQRST"], False),
        (["Agree to some extent with it", "Do not agree with it at all"] * 40, False),
        (["India"] * 39 + [f"Chad, Peru, {chr(0x100 + n)}ba" for n in range(41)], False),
        (MESSAGES[:25] + [""] * 55, False),
        ([f"my summer holiday/on the beach {n}.jpg" for n in range(80)], False),
    ],
    ids=[
        "messages",
        "Chinese",
        "footers",
        "ids",
        "names",
        "categories",
        "lists",
        "sparse notes",
        "files",
    ],
)
def test_only_free_text_is_found_in_a_table(column, is_text):
    cells = frame_cells(pd.DataFrame({"size": range(80), "other": column}))
    assert TextEncoder.find(cells, [0, 1], Options()) == [[1] if is_text else []]
