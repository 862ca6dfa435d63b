import numpy as np
import pytest

ARFF = """@relation r
@attribute x numeric
@attribute day date yyyyMMdd
@attribute kind {hid hId +ve} % genotypes
@data
1.125\t20240105\thid {5}
2, ?, hId,{2}
{0 3, 1 20240106, 2 +ve} {4}
"""


def test_arff_is_read_as_weka_reads_it(files, tmp_path):
    table, block = files.read(path := files.save(tmp_path, ARFF, "in.arff"))
    assert block.columns[0].tolist() == [1.125, 2, 3]
    assert block.columns[1].astype("M8[D]").astype(str).tolist()[:2] == ["2024-01-05", "NaT"]
    assert (block.columns[2].tolist(), table.categorical) == (["hid", "hId", "+ve"], {2})
    lines = files.rewrite(path, answer="+ve", edits={0: "a b", 2: ""}).read_text().splitlines()
    assert lines[3:] == [
        "@attribute kind {hid,hId,+ve,'a b'} % genotypes",
        "@attribute kind_predicted {+ve}",
        "@data",
        "1.125,20240105,'a b',+ve {5}",
        "2, ?, hId,+ve,{2}",
        "{0 3,1 20240106,2 ?,3 +ve} {4}",
    ]
    assert "@attribute x string" in files.rewrite(path, "x", edits={0: "big"}).read_text()
    with pytest.raises(ValueError, match=r"Line 9 .* 'many' for the numeric attribute 'x'"):
        files.read(files.save(tmp_path, ARFF + "many,?,hid\n", "in.arff"))


COMMENTED = """% A comment, with 'a quote
@RELATION trial
@ATTRIBUTE 'leaf size' REAL
@attribute dose {1, 2}  % a category
@attribute kind {'it\\'s', 'b, 5%'}
@DATA
1.5, 1, 'it\\'s'
% between rows
?,2,? % unknown
2.5,1,"b, 5%",{2}
{0 3.5, 2 'b, 5%'}
"""


def test_arff_dense_and_sparse(tables):
    path = tables.save(COMMENTED, "in.arff")
    once = tables.rewrite(path, "kind", answer="it's")
    for source in (path, once):
        examples = tables.read(source, "kind")
        np.testing.assert_equal(examples.X["leaf size"].tolist(), [1.5, np.nan, 2.5, 3.5])
        assert examples.X["dose"].tolist() == ["1", "2", "1", "1"]
        assert examples.y.tolist() == ["it's", None, "b, 5%", "b, 5%"]
    lines = once.read_text().splitlines()
    assert lines[5:8] == [
        "@attribute kind_predicted {'it\\'s'}",
        "@attribute kind_confidence numeric",
        "@attribute kind_unfamiliar {false,true}",
    ]
    assert lines[-4:] == [
        "% between rows",
        "?,2,?,'it\\'s',0.5,false % unknown",
        "2.5,1,\"b, 5%\",'it\\'s',0.5,false,{2}",
        "{0 3.5,2 'b, 5%',3 'it\\'s',4 0.5,5 false}",
    ]
    assert tables.rewrite(once, answer="it's").read_text() == once.read_text()
    with pytest.raises(ValueError, match=r"Line 12 .* 2 values for 3"):
        tables.read(tables.save(COMMENTED + "1,2\n", "in.arff"), "kind")
