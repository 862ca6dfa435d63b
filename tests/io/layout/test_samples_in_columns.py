from neurochaos.io.formats.opening import open_table

ACROSS = "Sample,s1,s2,s3,s4\nLabel,KO,KO,,WT\nm0,9.8,10.2,9.9,10.5\nm1,1.5,1.25,1.0,2.5"


def test_a_row_of_labels_turns_the_table_and_answers_are_new_rows(files, tmp_path):
    path = files.save(tmp_path, ACROSS)
    for hints in ({}, {"label": "label"}, {"samples_in_columns": True}):
        assert files.columns(path, **hints)["Label"] == ["KO", "KO", "", "WT"]
    assert "samples in columns" in open_table(path).description
    expected = ACROSS.replace("KO,,", "KO,WT,") + "\nLabel_predicted,a,a,a,a\n"
    assert (
        files.rewrite(files.rewrite(path, "Label", edits={2: "WT"}), "Label").read_text()
        == expected
    )
    assert files.columns(path, label="s1")["Sample"][-1] == "m1"


def test_a_matrix_from_r_is_recognised_but_turned_only_on_request(files, tmp_path):
    path = files.save(
        tmp_path, "s1\ts2\ts3\n" + "".join(f"G{i}\t{i}.5\t2\t0.{i}\n" for i in range(5))
    )
    output = files.rewrite(path, samples_in_columns=True)
    assert output.read_text() == path.read_text() + "kind_predicted\ta\ta\ta\n"
    assert files.columns(output)["column_1"] == ["s1", "s2", "s3"]
    named = files.save(tmp_path, "gene\t" + path.read_text())
    assert "add --samples-in-columns" in open_table(named).description


def test_the_inputs_of_a_model_turn_a_table_without_labels(files, tmp_path):
    path = files.save(tmp_path, ACROSS.replace("Label,KO,KO,,WT\n", ""))
    assert list(files.columns(path, inputs=["m1", "m0"])) == ["Sample", "m0", "m1"]
    assert list(files.columns(path, inputs=["s1"])) == ["Sample", "s1", "s2", "s3", "s4"]


def test_a_word_in_the_first_column_does_not_turn_a_table(files, tmp_path):
    path = files.save(tmp_path, "word,x,y,z\nhouse,1,2,3\nclass,4,4,6\ntree,7,8,9\n")
    assert list(files.columns(path)) == ["word", "x", "y", "z"]
