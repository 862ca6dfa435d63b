"""Our networks against their peers, on the same cores, with no cached embeddings.

As a script it races 8-bit ONNX Runtime, the fastest peer for texts. `speed` races torch.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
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
from neurochaos.networks.hub import download
from neurochaos.networks.photos import SIDE, embed_photos
from neurochaos.networks.sentence_encoder import load_tokenizer
from neurochaos.networks.texts import embed_texts

REPEATS = 3
ONNX_PEER = (
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    "onnx/model_quantized.onnx",
)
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


def cold_times(call):
    """Seconds on the clock, and this process's seconds of processor time."""
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ):
        os.environ["NEUROCHAOS_CACHE"] = cache
        start = np.array([time.perf_counter(), time.process_time()])
        call()
        return [time.perf_counter(), time.process_time()] - start


def cold_time(call):
    return cold_times(call)[0]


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


def onnx_session(threads):
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(download(*ONNX_PEER), options, ["CPUExecutionProvider"])


def onnx_embed(texts, most_tokens, session, side_by_side, batch_size):
    """The mean of each text's tokens, from padded batches in order of length."""
    tokenizer = load_tokenizer(ENGLISH, None)
    ids = [tokenizer.encode(text).ids for text in texts]
    ids = [[*row[:-1][: most_tokens - 1], row[-1]] for row in ids]
    order, result = np.argsort([len(row) for row in ids]), np.empty((len(texts), 384), np.float32)

    def embed(start):
        rows = order[start : start + batch_size]
        batch = np.zeros((len(rows), len(ids[rows[-1]])), np.int64)
        for padded, row in zip(batch, rows, strict=True):
            padded[: len(ids[row])] = ids[row]
        mask = np.sign(batch)
        inputs = {"input_ids": batch, "attention_mask": mask, "token_type_ids": 0 * batch}
        shares = (mask / mask.sum(axis=1, keepdims=True)).astype(np.float32)
        result[rows] = (shares[:, None] @ session.run(None, inputs)[0])[:, 0]

    with ThreadPoolExecutor(side_by_side) as pool:
        list(pool.map(embed, range(0, len(texts), batch_size)))
    return result


def onnx_race(title, texts, limits):
    """Lines of the table: for each way to use the cores, the peer's better size of batch.

    The peer cuts texts at each of the `limits` of tokens, while we read them whole.
    """
    cores = thread_limit()
    ways = {
        "threads within a batch": (onnx_session(cores), 1),
        "batches side by side": (onnx_session(1), cores),
    }
    calls = {"ours": partial(embed_texts, texts, ENGLISH, None)}
    for limit, way, size in product(limits, ways, (8, 32)):
        calls[limit, way, size] = partial(onnx_embed, texts, limit, *ways[way], size)
    rounds = [[cold_times(call) for call in calls.values()] for _ in range(REPEATS)]
    best = dict(zip(calls, np.min(rounds, axis=0), strict=True))
    for limit, way in product(limits, ways):
        ours, theirs = best["ours"], np.minimum(best[limit, way, 8], best[limit, way, 32])
        seconds = ["{:.2f} ({:.2f})".format(*times) for times in (ours, theirs)]
        yield [
            title,
            f"{way}, {limit} tokens",
            *seconds,
            "{:.2f}x ({:.2f}x)".format(*theirs / ours),
        ]


def onnx_speed():
    short = pd.read_csv(data_folder() / "text/banking77.csv.gz")["text"].tolist()
    reviews = map(pd.read_csv, sorted(data_folder().glob("find/*.csv.gz")))
    abstracts = [text for review in reviews for text in review["abstract"].dropna()[:30]]
    embed_texts(["The network is loaded before the race, as the peer's is."], ENGLISH, None)
    lines = [
        *onnx_race(f"{len(short):,} short texts", short, [512]),
        *onnx_race(f"{len(abstracts)} abstracts", abstracts, [512, 256]),
    ]
    print(f"Seconds on {thread_limit()} thread(s), with processor time in brackets:\n")
    print_table(["work", "peer's setting", "neurochaos", "8-bit ONNX Runtime", "ratio"], lines)


if __name__ == "__main__":
    onnx_speed()
