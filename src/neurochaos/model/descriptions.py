"""Learn classes from their names and descriptions, which count for less as labels grow.

Each described class gets a seed: the row that is most plainly of it, which stands as one more
label. The scores from the labels are then blended with those from the descriptions alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.data.catch_all import catch_all_code, is_presumed
from neurochaos.data.labels import Labels
from neurochaos.data.options import Options
from neurochaos.data.spelling import as_phrase
from neurochaos.encoders.encoding import Encoding
from neurochaos.readout.described import Described, learn_described
from neurochaos.readout.hints import zero_shot
from neurochaos.readout.logistic import logit, sigmoid
from neurochaos.readout.pool import Pool
from neurochaos.readout.scoring import Readout
from neurochaos.readout.unlabelled import pool_reach

# Descriptions are taken to be sound this often, and then to have this skill on labelled rows.
_SOUND, _SKILL = 0.9, 0.4
_HALVING_SHOTS = 1.5  # the labels a class at which they count as much as the descriptions
_MOST_LABELS_FOR_A_SEED = 10
_SAMPLE_ROWS = 300


@dataclass(frozen=True, eq=False)
class Seeding:
    """The `labels` with the `seeds` among them, which are positions in the pool.

    `described` scores the classes that then have labels, and has the part `share` in the answers.
    """

    labels: Labels
    seeds: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    described: Described | None = None
    share: float = 0.0

    def without_seeds(self, folds: list[np.ndarray], labelled: np.ndarray) -> list[np.ndarray]:
        """Nobody has checked a seed, so none is tested."""
        kept = (fold & ~np.isin(labelled, self.seeds) for fold in folds)
        return [fold for fold in kept if fold.any()]

    def blend(self, readout: Readout, pool: Pool) -> Readout:
        if self.described is None:
            return readout
        spread = readout.scores(pool.stimuli[spaced(len(pool), _SAMPLE_ROWS)]).var(axis=0).mean()
        described = replace(self.described, spread=float(np.sqrt(spread)))
        return replace(readout, described=described, described_share=self.share)


class Descriptions:
    """What the words for the classes say of a pool's rows. It keeps what it has worked out."""

    def __init__(self, encoding: Encoding, pool: Pool, options: Options) -> None:
        self._encoding, self._pool, self._options = encoding, pool, options
        self._hints: dict[Any, np.ndarray] = {}
        self._latest: tuple[list[Any], Described, np.ndarray] | None = None

    def hints(self, classes: Sequence[Any]) -> np.ndarray:
        """The inputs (classes, inputs) of rows that said those words, or zeros if none can."""
        descriptions, width = self._options.descriptions or {}, self._pool.stimuli.shape[1]
        new = [label for label in classes if label not in self._hints]
        owners, phrases = [], []
        for place, label in enumerate(new):
            for phrase in filter(
                None, [as_phrase(str(label)), descriptions.get(label, "").strip()]
            ):
                owners.append(place)
                phrases.append(phrase)
        hints = np.zeros((len(new), width), dtype=np.float32)
        if phrases and (found := self._encoding.hints(phrases, self._options)) is not None:
            np.add.at(hints, owners, found / np.bincount(owners)[owners, None])
        self._hints |= dict(zip(new, hints, strict=True))
        return np.array([self._hints[label] for label in classes]).reshape(-1, width)

    def telling(self, labels: Labels) -> list[Any]:
        """The described classes with no label that can do without one."""
        known = labels.classes.tolist()
        described = [name for name in self._options.descriptions or () if name not in known]
        if len(described) > len(self._pool) - labels.given.sum():  # there are no rows for seeds
            return []
        return [n for n, hint in zip(described, self.hints(described), strict=True) if hint.any()]

    def seed(self, labels: Labels, numbers: np.ndarray) -> Seeding:
        """Add seeds to `labels`, which have every class. `numbers` places each row in the pool."""
        if not self._options.descriptions or not len(codes := self._hinted(labels.classes)):
            return Seeding(labels)
        described, scores = self._describe(labels.classes[codes].tolist())
        is_checked = np.isin(labels.codes, codes)
        agree = codes[scores[numbers[is_checked]].argmax(axis=1)] == labels.codes[is_checked]
        soundness = _soundness(agree, len(codes))

        most = _MOST_LABELS_FOR_A_SEED if soundness > 0.5 else 0
        is_free, counts = np.ones(len(scores), dtype=bool), labels.counts
        is_free[numbers[labels.given]] = False
        rivals = np.sort(scores, axis=1)[:, -2] if len(codes) > 1 else 0
        seeded, seeds = labels.codes.copy(), []
        for place in np.argsort(counts[codes], kind="stable").tolist():
            if counts[codes[place]] <= most and is_free.any():
                seeds.append(np.where(is_free, scores[:, place] - rivals, -np.inf).argmax())
                is_free[seeds[-1]], seeded[numbers == seeds[-1]] = False, codes[place]
        seeding = Seeding(replace(labels, codes=seeded), np.array(seeds, dtype=np.intp))
        # They cannot speak for a labelled class that has no words, and would speak against it.
        if len(codes) == 1 or not is_checked[labels.given].all():
            return seeding
        share = (soundness if len(agree) else 1) / (1 + len(agree) / len(codes) / _HALVING_SHOTS)
        return replace(seeding, described=described, share=share)

    def _hinted(self, classes: np.ndarray) -> np.ndarray:
        """The codes of the classes whose words tell. No words tell what everything else is like."""
        has_hint, other = np.array(self.hints(classes.tolist()).any(axis=1)), self._options.other
        if (code := catch_all_code(classes, other)) is not None and not is_presumed(classes, other):
            has_hint[code] = False
        return np.flatnonzero(has_hint)

    def _describe(self, classes: list[Any]) -> tuple[Described, np.ndarray]:
        if (latest := self._latest) is None or latest[0] != classes:
            pool, hints, n = self._pool, self.hints(classes), len(classes)
            # Names are unlike whole texts in ways that they all share.
            hints = hints - hints.mean(axis=0) * (n > 1)
            scorer = zero_shot(pool, hints, [view.class_hint for view in pool.views])
            latest = classes, *learn_described(pool, scorer, pool_reach(len(pool), n, n))
            self._latest = latest
        return latest[1:]


def _soundness(agree: np.ndarray, n_classes: int) -> float:
    """The posterior probability that the descriptions beat chance, by the labels that `agree`."""
    if n_classes == 1:
        return _SOUND
    chance, n_agree = 1 / n_classes, agree.sum()
    evidence = n_agree * np.log1p(_SKILL * (1 - chance) / chance)
    evidence += (len(agree) - n_agree) * np.log1p(-_SKILL)
    return float(sigmoid(logit(np.array(_SOUND)) + evidence))
