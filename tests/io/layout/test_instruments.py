import pytest

from neurochaos.io.formats.opening import open_table


def plate(numbers=range(1, 13), after=""):
    rows = (f"{r}," + ",".join(f"0.{ord(r) * i % 97}" for i in range(12)) for r in "ABCDEFGH")
    return "," + ",".join(map(str, numbers)) + f"{after}\n" + "".join(f"{r}\n" for r in rows)


def section(statistic, n_wells=4, sample="Unknown"):
    wells = "".join(f"W{i},{sample}{i},{i * 7 % 11}.5,{i % 5}\n" for i in range(n_wells))
    return f"DataType:,{statistic}\nLocation,Sample,IL6,TNF\n{wells}\n"


@pytest.mark.parametrize(
    "text",
    [
        plate(),
        f"Software,Gen5\n\nOD450\n{plate()}\nOD620\n{plate()}",
        f"Plate,Repeat,Height{',x' * 12}\n1,1,14.3{',2' * 12}\n\n"
        + plate([f"{i:02}" for i in range(1, 13)]),
    ],
)
def test_a_plate_is_refused(files, tmp_path, text):
    with pytest.raises(ValueError, match="laid out as a plate"):
        open_table(files.save(tmp_path, text))


def test_a_table_that_only_resembles_a_plate_is_read(files, tmp_path):
    assert files.columns(files.save(tmp_path, plate(after=",kind")))["column_1"] == [*"ABCDEFGH"]
    assert len(files.read(files.save(tmp_path, plate()), header=1)[1]) == 8


@pytest.mark.parametrize("n_wells", [4, 600])
def test_sections_of_the_same_samples_are_read_one_at_a_time(files, tmp_path, n_wells):
    path = files.save(tmp_path, section("Median", n_wells) + section("Count", n_wells))
    with pytest.raises(ValueError, match=f"same samples, with headers on rows 2 and {n_wells + 5}"):
        files.read(path)
    for header in (2, n_wells + 5):
        for source in (path, files.rewrite(path, header=header)):
            lines = files.read(source, header=header)[1].lines
            assert lines.tolist() == list(range(header + 1, header + 1 + n_wells))


def test_sections_of_other_samples_are_one_table(files, tmp_path):
    path = files.save(tmp_path, section("Median") + section("Median", sample="Patient"))
    assert len([name for name in files.columns(path)["Sample"] if name[-1].isdigit()]) == 8
