"""Labels in JSON Lines and RIS go through the ledger as those in a CSV file do."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from neurochaos.io.formats.opening import open_table
from neurochaos.io.table import Block

TOPICS = {"heart": "cardiac valve surgery outcome", "lung": "asthma airway inhaler trial"}
TRUTH = list(TOPICS) * 30


def save(name, n_labelled):
    records = []
    for n, topic in enumerate(TRUTH):
        title, abstract = f"On {TOPICS[topic]} {n}", f"We study {TOPICS[topic]} in {n} people."
        label = topic if n < n_labelled else None
        if name.endswith(".ris"):
            keyword = f"KW  - [neurochaos: label={label}]\n" if label else ""
            records.append(f"TY  - JOUR\nTI  - {title}\nAB  - {abstract}\n{keyword}ER  - \n")
        else:
            records.append(
                json.dumps({"title": title, "abstract": abstract, "label": label}) + "\n"
            )
    Path(name).write_text("".join(records))


def cells(name):
    table = open_table(Path(name))
    return pd.DataFrame(dict(zip(table.names, Block.join([*table.blocks()]).columns, strict=True)))


def marked(name, column):
    return [
        row for row, cell in cells(name)[column].items() if str(cell) not in ("", "nan", "false")
    ]


def type_labels(name, labels):
    """Edit the text as a person would, and save the records in another order."""
    text = Path(name).read_text()
    records = re.findall(r"(?s)TY  - .*?ER  - \n" if name.endswith(".ris") else r".*\n", text)
    for row, label in labels.items():
        if name.endswith(".ris"):
            record = re.sub(r"KW  - \[neurochaos: label=\w*\]\n", "", records[row])
            records[row] = record.replace("ER  - ", f"KW  - [neurochaos: label={label}]\nER  - ")
        else:
            records[row] = json.dumps(json.loads(records[row]) | {"label": label}) + "\n"
    Path(name).write_text("".join(records[::-1]))


@pytest.mark.parametrize("ending", ["jsonl", "ris"])
@pytest.mark.parametrize("n_labelled", [0, 2])
def test_the_whole_cycle(run, visit, ending, n_labelled):
    data, picks, out, audit = (f"{stem}.{ending}" for stem in ("data", "picks", "out", "audit"))
    save(data, n_labelled)
    run(f"suggest {data} -n 4 --no-pretrained -o {picks}")
    picked = marked(picks, "label_suggested")
    assert len(picked) == 4
    type_labels(picks, {row: TRUTH[row] for row in picked})
    run(f"label {data} --no-pretrained -o {out}")
    expected = {row: TRUTH[row] for row in [*range(n_labelled), *picked]}
    assert {row: name for row, name in cells(out)["label"].items() if name} == expected
    assert cells(out)["label_predicted"].tolist() == TRUTH

    first, second = [row for row in range(60) if row not in expected][:2]
    type_labels(out, {first: TRUTH[first], picked[0]: ""})
    expected = expected | {first: TRUTH[first]}
    del expected[picked[0]]
    run(f"label {data} --no-pretrained -o {out} --force")
    assert {row: name for row, name in cells(out)["label"].items() if name} == expected

    visitor = visit(f"{data} --no-pretrained -o page.{ending}")
    assert visitor.labels == expected
    card = visitor.get("cards", current=second).text
    assert f"On {TOPICS[TRUTH[second]]} {second}<" in card and f"in {second} people" in card
    visitor.label({second: TRUTH[second]})
    visitor.stop()
    run(f"label {data} --no-pretrained -o {out} --force")
    assert cells(out)["label"][second] == TRUTH[second]

    run(f"audit {out} -n 20 --precision 0.7 -o {audit}")
    drawn = marked(audit, "label_audit")
    assert len(drawn) == 20
    type_labels(audit, {row: TRUTH[row] for row in drawn})
    run(f"audit {audit} --accept-commonest -o judged.{ending}")
    assert len(marked(f"judged.{ending}", "label_accepted")) > 30
    run(f"label {data} --no-pretrained -o {out} --force")
    assert set(marked(out, "label")) == {*expected, second, *drawn}
