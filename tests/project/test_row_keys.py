from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from neurochaos._utils import limits
from neurochaos.io.formats.opening import open_table
from neurochaos.project.row_keys import LONG_DECIMALS, SKETCH, VALUES, KeyColumns, KeyMaker

USUAL = ["1.5", "-2e3", "4", "0", "-0.0", "0.123456789"]
ODD = ["", "NA", "1.23E-05", "123456789012345", "1_0", "true", "2024-01-31", "inf", "x"]
GROUPS = [(VALUES, ["a", "c", "word"]), (LONG_DECIMALS, ["b", "d"]), (VALUES, ["e"])]


@given(
    rows=st.lists(st.lists(st.sampled_from(USUAL * 12 + ODD), min_size=5, max_size=5), max_size=9),
    mark=st.sampled_from(".,"),
)
def test_many_columns_at_once_give_the_keys_of_one_at_a_time(tmp_path_factory, rows, mark):
    lines = ["a;b;c;d;e;word", *(";".join([*row, "red"]) for row in [USUAL[:5]] * 3 + rows)]
    path = tmp_path_factory.mktemp("keys") / "data.csv"
    path.write_text("\n".join(lines).replace(".", mark))

    def all_keys():
        with patch.object(limits, "BLOCK_ROWS", 3):
            table = open_table(path)
            maker = KeyMaker(table, KeyColumns(GROUPS, []), hash, ())
            assert maker._number_groups
            return [maker.keys(block) for block in table.blocks() if len(block)]

    with patch.object(KeyMaker, "_sweep", return_value=set()):
        expected = all_keys()
    for keys, one_at_a_time in zip(all_keys(), expected, strict=True):
        np.testing.assert_allclose(keys.pop(SKETCH), one_at_a_time.pop(SKETCH), 1e-5, 1e-5)
        np.testing.assert_equal(keys, one_at_a_time)
