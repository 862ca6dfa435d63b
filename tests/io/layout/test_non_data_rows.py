from unittest.mock import patch

import pytest

from neurochaos._utils import limits
from neurochaos.io.formats.opening import open_table

XRF = "Nr\tSeq\tFe\tZn\n" + "".join(f"{i}\t1 of 1\t{20 + i * i}.5\t{50 - i}.25\n" for i in range(6))
SPECIES = "species,bill,mass\nAdelie,39.1,3750\nGentoo,46.1,4500\nAdelie,39.5,3800\n"
SENTENCES = ["it works well, I think", "broke on the very first day", "fine, cheap, and very quick"]


@pytest.mark.parametrize(
    ("text", "first_column"),
    [
        (XRF + "6\tAve of 6\t29.67\t47.75\n7\tSDev of 6\t9.7\t1.9\n", [*"012345"]),
        (XRF + "6\tAvg.\t29.67\t47.75\n7\t%RSD\t33\t4\n", [*"012345"]),
        (XRF + "\tMean\t29.67\t47.75\n\tStd. Dev.\t9.7\t1.9\n", [*"012345"]),
        (XRF + "平均\t\t29.67\t47.75\n標準偏差\t\t9.75\t1.87\n", [*"012345"]),
        (XRF + "\t\t178\t286.5\n", [*"012345"]),
        (XRF + "6\t1 of 1\t29.67\t47.75\n", [*"0123456"]),
        (XRF + "\t1 of 1\t31.5\t44.25\n", [*"012345", ""]),
        ("well,a,b,c,d\nA1,1,2,3,4\nA2,4,3,2,1\n\nModel,X2\nFirmware,3.1\n", ["A1", "A2"]),
        (XRF + "\n7\t1 of 1\tND\tND\n8\t1 of 1\t2.5\t1\n", [*"01234578"]),
        (SPECIES + "Adelie,,\nmeasured by JB,,\n", ["Adelie", "Gentoo", "Adelie", "Adelie"]),
        ("id,x,y\nS1,1.5,2\nS2,2.5,1\nS13,,\nControls,,\nS4,1,1\n", ["S1", "S2", "S13", "S4"]),
        ("text,kind,note\ngood,a,\nbad,b,\nNote: a long review,,\nok,,\nso so,,\n", None),
        ("text\n" + "\n".join(SENTENCES), SENTENCES),
        ("\n".join(SENTENCES), SENTENCES),
        ("".join(f"{k}\t{s}\n" for k, s in zip("aba", SENTENCES, strict=True)), [*"aba"]),
    ],
)
def test_only_specimens_are_rows(files, tmp_path, text, first_column):
    first_column = first_column or [line.split(",")[0] for line in text.splitlines()[1:]]
    path = files.save(tmp_path, text)
    for source in (path, files.rewrite(path)):
        assert files.read(source)[1].columns[0].tolist() == first_column


def test_an_average_in_place_of_a_well_is_no_row(files, tmp_path):
    wells = ["A1", "A2", "A3", "A4", "Average", "B1", "B2", "B3", "B4", "Average"]
    lines = [f"r,2,x,{well},{i}.5,{'average' if i % 3 else 'good'}" for i, well in enumerate(wells)]
    found = files.columns(files.save(tmp_path, "\n".join(["run,day,dye,well,conc,kind", *lines])))
    assert found["well"] == [well for well in wells if well != "Average"]


def test_a_narrow_table_below_a_wide_one_is_left_alone(files, tmp_path):
    spectra = "nm,a,b,c,d,e,f\n" + "".join(f"{400 + i},1.5,2,3,4,5,{i}\n" for i in range(5))
    path = files.save(tmp_path, spectra + "\nResults\n,1,2\nA,0.5,0.7\n")
    assert len(files.read(path)[1]) == 5
    turned = files.columns(files.rewrite(path, samples_in_columns=True), samples_in_columns=True)
    assert ("A" not in turned, turned["kind_predicted"]) == (True, ["a"] * 6)


def test_a_summary_at_the_end_of_a_long_file_is_no_row(files, tmp_path):
    text = XRF + XRF.partition("\n")[2] * 100 + "9\tAve of 606\t29.67\t47.75\n"
    assert len(files.read(files.save(tmp_path, text))[1]) == 606


@pytest.mark.parametrize("block_rows", [1, 3, 1000])
def test_of_several_tables_one_is_read_and_all_go_back(files, tmp_path, block_rows):
    second = "\n[Results]\nWell\tTarget\tCt\tTm\tRn\nA1\tg\t21.5\t80\t1\nA2\tg\t22.5\t81\t2\n"
    text = XRF + XRF.partition("\n")[2] * 99 + second + "\n" + XRF
    with patch.object(limits, "BLOCK_ROWS", block_rows):
        table, block = files.read(path := files.save(tmp_path, text))
        assert second in files.rewrite(path).read_text().replace("\t\n", "\n")
        assert files.columns(path, header=604)["Well"] == ["A1", "A2"]
    assert len(block) == 606
    assert "Row 604 seems to start another table" in table.notes[0]


def test_a_markdown_fence_is_no_row(files, tmp_path):
    text = "```csv\ntext,class\n" + "".join(f'"{s}",a\n' for s in SENTENCES) + "```\n"
    assert files.columns(files.save(tmp_path, text))["text"] == SENTENCES


@pytest.mark.parametrize(
    "text",
    [
        "path,label\n" + "".join(f"{n}.png,a\n" for n in range(9)) + "new/my cat.jpg,\n",
        "shop,label\n" + "tesco,food\nshell,fuel\n" * 3 + "post office,\n" * 7,
    ],
)
def test_a_row_of_an_input_and_no_label_is_no_note(tmp_path, text):
    (path := tmp_path / "table.csv").write_text(text)
    assert sum(map(len, open_table(path).blocks())) == text.count("\n") - 1
