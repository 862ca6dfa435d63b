"""F1 against the number of labels, for a model of tags and its peer on the same draws."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize, scale

from neurochaos._utils.progress import Progress, quietly
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import UNLABELLED
from neurochaos.data.options import Options
from neurochaos.data.tags import YES, Tags
from neurochaos.encoders.kinds import KINDS
from neurochaos.evaluation.curves import CONTROL, summarise
from neurochaos.evaluation.draws import draw_tagged
from neurochaos.evaluation.peers import few_shot_warnings_off
from neurochaos.model.learning import Learner

_ROWS = 2000
_PEER = "logistic regression"


def tag_curves(
    examples: Dataset,
    options: Options,
    shots: Sequence[int],
    draws: int,
    progress: Progress = quietly,
) -> pd.DataFrame:
    """Micro and macro F1 on rows of which every tag is known, in the column `measure`.

    The models see the test rows without their tags, as `label` would.
    """
    has_tag = examples.labels.codes == YES
    splits = [(n, draw_tagged(has_tag, n, seed)) for n in shots for seed in range(draws)]
    # However many rows there are, only the drawn ones and a sample of the rest are prepared.
    sample = np.random.default_rng(0).permutation(len(examples))[:_ROWS]
    used = np.unique(np.concatenate([sample, *(rows for _, rows in splits)]))
    examples, has_tag = examples.select(used), has_tag[used]
    learners = {"neurochaos": options, CONTROL: replace(options, chaos=False)}
    ours = {name: Learner(examples, chosen) for name, chosen in learners.items()}
    inputs, scores = _peer_inputs(examples, ours[CONTROL]), []
    for n, rows in progress(splits, "Evaluating"):
        is_known = np.isin(used, rows)
        is_tested = np.isin(used, sample) & ~is_known
        if not has_tag[is_tested].any():
            raise ValueError(f"{n} labels a tag leave no row to test on: give fewer --shots.")
        codes = np.where(is_known[:, None], has_tag, UNLABELLED).astype(np.int8)
        known = replace(examples, labels=Tags(examples.labels.classes, codes))
        answers = {name: one.answer(one.learn(known)).codes == YES for name, one in ours.items()}
        answers[_PEER] = _regress(inputs, has_tag, is_known)
        for name, given in answers.items():
            scores.append((name, n, *f1_scores(has_tag[is_tested], given[is_tested])))
    frame = pd.DataFrame(scores, columns=["model", "shots", "micro F1", "macro F1"])
    curves = (summarise(frame.assign(score=frame[m])).assign(measure=m) for m in frame.columns[2:])
    return pd.concat(curves, ignore_index=True)


def f1_scores(truth: np.ndarray, given: np.ndarray) -> tuple[float, float]:
    """The F1 of all the cells (micro), and its mean over the tags that some row has (macro)."""
    hits, sizes = 2 * (truth & given).sum(axis=0), truth.sum(axis=0) + given.sum(axis=0)
    is_present = truth.any(axis=0)
    return float(hits.sum() / sizes.sum()), float(np.mean(hits[is_present] / sizes[is_present]))


def _peer_inputs(examples: Dataset, control: Learner) -> np.ndarray:
    """A network's embeddings if those are the only input, or else ours, standardised."""
    first, *others = examples.schema.parts
    offer = {} if others else KINDS[first.kind].for_peers(examples.values[0])
    if "embeddings" in offer:
        # The length gives the penalty that the peer for classes has, C=10.
        return np.sqrt(10) * normalize(offer["embeddings"].astype(np.float32))
    return np.asarray(scale(control.inputs.astype(float))[control.numbers])


def _regress(inputs: np.ndarray, has_tag: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """One balanced logistic regression for each tag."""
    given = np.empty(has_tag.shape, dtype=bool)
    with few_shot_warnings_off():
        for tag, marks in enumerate(has_tag[is_known].T):
            given[:, tag] = marks[0]
            if marks.any() and not marks.all():
                peer = LogisticRegression(class_weight="balanced").fit(inputs[is_known], marks)
                given[:, tag] = peer.predict(inputs)
    return given
