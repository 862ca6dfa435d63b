"""Our networks against torch with transformers, on the same cores, with no cached embeddings."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from PIL import Image
from timing import data_folder, print_table

from neurochaos import NeurochaosClassifier
from neurochaos._utils.threads import thread_limit
from neurochaos.evaluation.draws import draw_labelled
from neurochaos.networks.catalogue import ENGLISH, VISION
from neurochaos.networks.photos import SIDE, embed_photos
from neurochaos.networks.texts import embed_texts

REPEATS = 3
USUAL_SIDE = 224  # at which DINOv2 is usually run

# What a careful user would write. Texts go in order of length, so that batches need little padding.
TORCH_TEXTS = f"""
import numpy as np, torch
from transformers import AutoModel, AutoTokenizer
tokenizer = AutoTokenizer.from_pretrained({ENGLISH.name!r}, revision={ENGLISH.revision!r})
network = AutoModel.from_pretrained({ENGLISH.name!r}, revision={ENGLISH.revision!r})

@torch.inference_mode()
def embed(texts):
    order, result = np.argsort([len(text) for text in texts]), np.empty((len(texts), 384))
    for rows in np.array_split(order, len(texts) // 32):
        batch = tokenizer([texts[row] for row in rows], padding=True, return_tensors="pt")
        sums = (network(**batch).last_hidden_state * batch.attention_mask[..., None]).sum(1)
        result[rows] = torch.nn.functional.normalize(sums)
    return result
"""
TORCH_PHOTOS = f"""
import numpy as np, torch
from transformers import AutoModel
network = AutoModel.from_pretrained({VISION.name!r}, revision={VISION.revision!r})

@torch.inference_mode()
def embed(photos):
    pixels = (np.array(photos) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    batches = torch.tensor(pixels, dtype=torch.float32).permute(0, 3, 1, 2).split(8)
    return torch.cat([network(batch).pooler_output for batch in batches]).numpy()
"""
TORCH_LABEL = f"""{TORCH_TEXTS}
import sys, pandas as pd
from sklearn.linear_model import LogisticRegression
table = pd.read_csv(sys.argv[1])
X, known = embed(table["text"].tolist()), table["class"].notna()
table["predicted"] = LogisticRegression(C=10).fit(X[known], table["class"][known]).predict(X)
table.to_csv(sys.argv[2])
"""


def cold_time(call):
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ):
        os.environ["NEUROCHAOS_CACHE"] = cache
        start = time.perf_counter()
        call()
        return time.perf_counter() - start


def race(title, ours, theirs):
    """A line of the table, from the best of several runs that take turns."""
    our_time, their_time = np.min([[cold_time(ours), cold_time(theirs)] for _ in range(REPEATS)], 0)
    return [title, f"{our_time:.2f}", f"{their_time:.2f}", f"{their_time / our_time:.1f}x"]


def torch_embedder(script):
    namespace = {}
    # transformers would take our `datasets.py` for the package of that name.
    with mock.patch.object(sys, "path", sys.path[1:]):
        exec(script, namespace)
    return namespace["embed"]


def label_race(table, folder):
    labelled = draw_labelled(table["class"], 2, 0)
    table.assign(**{"class": table["class"].iloc[labelled]}).to_csv(folder / "in.csv", index=False)
    ours = [sys.executable, "-m", "neurochaos", "label", "in.csv", "-o", "ours.csv", "--force"]
    theirs = [sys.executable, "-c", TORCH_LABEL, "in.csv", "theirs.csv"]
    return race(
        f"`label` on {len(table)} texts, start to finish",
        lambda: subprocess.run(ours, cwd=folder, check=True, capture_output=True),
        lambda: subprocess.run(theirs, cwd=folder, check=True, capture_output=True),
    )


def fit_time(table):
    """Seconds to embed a whole set, learn from 5 labels a class and label the rest."""
    y = table["class"].iloc[draw_labelled(table["class"], 5, 0)].reindex(table.index)
    return cold_time(lambda: NeurochaosClassifier().fit(table[["text"]], y).transduction_)


def read_photos(paths, side):
    return [np.asarray(Image.open(path).convert("RGB").resize((side, side))) for path in paths]


def speed():
    tables = {
        path.name.split(".")[0]: pd.read_csv(path, keep_default_na=False)
        for path in sorted(data_folder().glob("text/*.csv.gz"))
    }
    english = [table for name, table in tables.items() if name != "nusax_indonesian"]
    texts = [text for table in english for text in table["text"][:60]]
    paths = sorted(data_folder().glob("photos/flowers/*/*"))[:16]
    ours, usual = read_photos(paths, SIDE), read_photos(paths, USUAL_SIDE)
    of_texts, of_photos = torch_embedder(TORCH_TEXTS), torch_embedder(TORCH_PHOTOS)
    lines = [
        race("360 texts", lambda: embed_texts(texts, ENGLISH, None), lambda: of_texts(texts)),
        race("16 photos", lambda: embed_photos(ours, None), lambda: of_photos(usual)),
        race(
            f"16 photos, torch also at {SIDE} pixels",
            lambda: embed_photos(ours, None),
            lambda: of_photos(ours),
        ),
    ]
    with tempfile.TemporaryDirectory() as folder:
        lines.append(label_race(tables["banking77"][:200], Path(folder)))
    print(f"Seconds on {thread_limit()} thread(s):\n")
    print_table(["work", "neurochaos", "torch", "ratio"], lines)
    print(f"`fit` on the 2,000 texts of banking77: {fit_time(tables['banking77']):.1f} s\n")
