import numpy as np
import pandas as pd
import pytest

from neurochaos import NeurochaosClassifier
from neurochaos.cli import main
from neurochaos.data.frames import frame_cells
from neurochaos.data.options import Options
from neurochaos.encoders.reading import frame_schema
from neurochaos.networks.catalogue import ENGLISH

CHAINS = {"shell": "fuel", "texaco": "fuel", "tesco": "food", "aldi": "food", "ryman": "office"}
TOWNS = ["leeds", "york", "bath", "hull", "derby", "dover", "ely", "ripon", "wells", "truro"]
SHOPS = [f"{chain} {town} {40 + 7 * n}" for chain in CHAINS for n, town in enumerate(TOWNS)]
JOBS = [
    f"{a} {b}"
    for a in ["Senior", "Junior", "Lead", "Chief", "Trainee"]
    for b in ["Nurse", "Cook", "Clerk", "Analyst", "Driver"]
]
RARE_PEOPLE = [f"{a}nna {b}erg" for a in "EFHIOU" for b in "KLMNOPQRST"]
PEOPLE = [
    f"{a} {b}"
    for a in ["John", "Maria", "Wei", "Tariq", "Ines"]
    for b in ["Smith", "Okoro", "Lind", "Patel", "Roy"]
]


def kind_of(header, column):
    cells = frame_cells(pd.DataFrame({"size": range(len(column)), header: column}))
    parts = frame_schema(cells, Options(pretrained=False)).parts
    return next((part.kind for part in parts if header in part.columns), None)


@pytest.mark.parametrize(
    ("header", "column"),
    [("where", SHOPS), ("description", SHOPS), ("job", JOBS), ("role", JOBS + JOBS[:12])],
)
def test_names_of_things_are_inputs(header, column):
    assert kind_of(header, column) == "name"


@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("name", RARE_PEOPLE),
        ("who", PEOPLE + PEOPLE[:12]),
        ("supplier", PEOPLE),
        ("customer", RARE_PEOPLE + RARE_PEOPLE[:30]),
        ("who", [", ".join(name.split()) for name in RARE_PEOPLE + RARE_PEOPLE[:30]]),
        ("product", [f"SKU-{n:04}" for n in range(50)]),
        ("order", [f"Order {n}" for n in range(50)]),
        ("mail", [f"{name.replace(' ', '.')}@example.org" for name in RARE_PEOPLE]),
        ("shop", SHOPS[:5] * 10),
        ("notes", SHOPS),
    ],
)
def test_people_ids_categories_and_notes_are_not(header, column):
    assert kind_of(header, column) != "name"


def test_a_file_of_shops_is_answered_by_their_names(needs, tmp_path, capsys):
    needs(ENGLISH)
    truth = [CHAINS[shop.split()[0]] for shop in SHOPS]
    labels = [label if n % 10 == 0 else "" for n, label in enumerate(truth)]
    amounts = np.random.default_rng(0).uniform(1, 90, len(SHOPS)).round(2)
    table = pd.DataFrame({"merchant": SHOPS, "amount": amounts, "label": labels})
    table.to_csv(tmp_path / "in.csv", index=False)
    assert main(["label", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.csv")]) == 0
    assert f"merchant (short names, read by {ENGLISH.name})" in capsys.readouterr().err
    assert np.mean(pd.read_csv(tmp_path / "out.csv")["label_predicted"] == truth) > 0.9


def test_names_in_another_script_are_read_by_their_letters_alone(needs):
    needs(ENGLISH)
    names = ["Аптека Ригла", "Аптека Горздрав", "Заправка Лукойл", "Заправка Шелл"]
    model = NeurochaosClassifier(kinds="name").fit(names, ["health", None, "fuel", None])
    assert model.model_.schema.parts[0].details == {}
    assert model.transduction_.tolist() == ["health", "health", "fuel", "fuel"]
