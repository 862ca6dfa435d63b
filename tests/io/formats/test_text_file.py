from hypothesis import example, given
from hypothesis import strategies as st

from neurochaos.io.formats.opening import open_table


def test_a_guessed_encoding_is_shown_with_a_word(files, tmp_path):
    text = "x,kind\n1.5,кошка\n2.5,собака\n"
    assert "'êîøêà'" in open_table(files.save(tmp_path, text.encode("cp1251"))).notes[0]
    assert open_table(files.save(tmp_path, text)).notes == []


@given(label=st.text(st.characters(min_codepoint=0xA0, exclude_categories=["Cs"]), max_size=4))
@example(label="$\\bad{$ & 猫")
def test_valid_utf_8_is_read_as_utf_8(files, tmp_path_factory, label):
    text = '\ufeff"x",kind\n' + "1.5,a\n" * 20 + f"2.5,{label}"
    assert files.columns(files.save(tmp_path_factory.getbasetemp(), text))["kind"][-1] == label
