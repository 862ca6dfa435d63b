import pytest

from neurochaos.io.folder import FolderTable

NUMBERS = "".join(f"{400 + x} {x % 7 / 10}\n" for x in range(30))
PROSE = "Dear shop,\nmy order 12 of 3 May is late.\n"


def chosen(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    table = FolderTable(folder)
    return table.file_type.noun, set(table.paths)


def three(pattern, text=""):
    return {pattern.format(number): text for number in range(3)}


@pytest.mark.parametrize(
    ("noun", "data", "others"),
    [
        ("recording", three("{}.txt", NUMBERS), {"README.txt": PROSE, "method.pdf": ""}),
        ("recording", three("{}.dpt", NUMBERS) | three("s.00{}", NUMBERS), three("{}.log", PROSE)),
        ("recording", three("{}.csv", NUMBERS), three("{}.dat", NUMBERS) | three("{}.md", PROSE)),
        ("document", three("{}.txt", PROSE) | {"bill.txt": NUMBERS}, {"README.md": PROSE}),
        ("document", three("{}.html"), three("0_files/{}.png") | {"~$a.docx": ""}),
        ("image", three("{}.png"), three("{}.txt", NUMBERS) | {"README.md": PROSE}),
        ("sound", three("{}.wav"), three("{}.txt", PROSE) | three("{}.md") | three("{}.pdf")),
    ],
)
def test_the_data_is_told_from_what_lies_beside_it(tmp_path, noun, data, others):
    assert chosen(tmp_path, data | others) == (noun, set(data))


@pytest.mark.parametrize("text", [PROSE, NUMBERS], ids=["documents", "recordings"])
def test_our_own_outputs_are_no_data(tmp_path, text):
    ours = three("answers{}.csv", "path,label,label_predicted\n") | {
        "answers.txt": "path;label\n",
        "report.html": '<!doctype html>\n<meta name="generator" content="neurochaos">',
        "a.labels.db": "",
    }
    assert chosen(tmp_path, three("{}.txt", text) | ours)[1] == set(three("{}.txt"))


def test_a_refusal_names_the_endings_that_were_found(tmp_path):
    with pytest.raises(ValueError, match=r"holds no .* documents .* only 3 \.doc, 1 \.md"):
        chosen(tmp_path, three("{}.doc") | {"README.md": PROSE})
