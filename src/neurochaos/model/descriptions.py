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
from neurochaos.model.held_out import HeldOut
from neurochaos.readout.described import Described, learn_described
from neurochaos.readout.hints import zero_shot
from neurochaos.readout.logistic import logit, sigmoid
from neurochaos.readout.pool import Pool
from neurochaos.readout.scoring import Readout
from neurochaos.readout.unlabelled import pool_reach

# Descriptions are taken to be sound this often, and then to have this skill on labelled rows.
_SOUND, _SKILL = 0.9, 0.4
_HALVING_SHOTS = 1.5  # the labels a class at which they count as much as the descriptions
_SEEDED_UP_TO = 10  # labels of a class
# Beside a catch-all, seeds fill a class up to this many rows, from this part of its rows.
_SEEDS_BESIDE_OTHER, _PLAIN_PART = 5, 0.8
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

    def checked(
        self, held_out: HeldOut, tested: np.ndarray, labelled: np.ndarray
    ) -> tuple[HeldOut, np.ndarray]:
        """`held_out` and its mask over the `labelled` rows, less the seeds: nobody saw those."""
        is_real = ~np.isin(labelled, self.seeds)
        return held_out.select(is_real[tested]), tested & is_real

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
        self._latest: tuple[Any, Described, np.ndarray] | None = None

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
        if (
            len(self._options.descriptions or ()) > len(self._pool) - labels.given.sum()
        ):  # there are no rows for seeds
            return []
        return [n for n, hint in zip(described, self.hints(described), strict=True) if hint.any()]

    def seed(self, labels: Labels, numbers: np.ndarray) -> Seeding:
        """Add seeds to `labels`, which have every class. `numbers` places each row in the pool."""
        if not self._options.descriptions:
            return Seeding(labels)
        # No words tell what everything else is like. A class named `none` may be an ordinary one.
        other = catch_all_code(labels.classes, self._options.other)
        other = None if is_presumed(labels.classes, self._options.other) else other
        hinted = np.flatnonzero(self.hints(labels.classes.tolist()).any(axis=1))
        if not len(codes := hinted[hinted != other]):
            return Seeding(labels)
        described, scores = self._describe(labels.classes[codes].tolist(), other is None)
        is_checked = np.isin(labels.codes, codes)
        agree = codes[scores[numbers[is_checked]].argmax(axis=1)] == labels.codes[is_checked]
        soundness = _soundness(agree, len(codes))

        counts = labels.counts[codes]
        wanted = _SEEDS_BESIDE_OTHER - counts if other is not None else counts <= _SEEDED_UP_TO
        is_free = ~np.isin(np.arange(len(scores)), numbers[labels.given])
        owners = _choose_seeds(
            scores, is_free, wanted * ((soundness > 0.5) | (counts == 0)), other is None
        )
        seeded = np.where(owners[numbers] < 0, labels.codes, codes[owners[numbers]])
        seeding = Seeding(replace(labels, codes=seeded), np.flatnonzero(owners >= 0))
        # They cannot speak for a class that has no words, and would speak against it.
        if len(codes) == 1 or other is not None or not is_checked[labels.given].all():
            return seeding
        share = (soundness if len(agree) else 1) / (1 + len(agree) / len(codes) / _HALVING_SHOTS)
        return replace(seeding, described=described, share=share)

    def _describe(self, classes: list[Any], is_complete: bool) -> tuple[Described, np.ndarray]:
        """Only if every row is of one of the classes can they be set against each other."""
        if (latest := self._latest) is None or latest[0] != (classes, is_complete):
            pool, hints, n = self._pool, self.hints(classes), len(classes)
            if is_complete and n > 1:  # names are unlike whole texts in ways that they all share
                hints = hints - hints.mean(axis=0)
            scorer = zero_shot(pool, hints, [view.class_hint for view in pool.views])
            reach = pool_reach(len(pool), n, n) * is_complete
            latest = self._latest = (classes, is_complete), *learn_described(pool, scorer, reach)
        return latest[1:]


def _choose_seeds(
    scores: np.ndarray, is_free: np.ndarray, wanted: np.ndarray, is_complete: bool
) -> np.ndarray:
    """For each row, the column of `scores` that it is a seed of, or -1.

    Beside a catch-all, the seeds must also show how far their class reaches. So they are spread
    over its plainer rows.
    """
    owners, best = np.full(len(scores), -1), scores.argmax(axis=1)
    rivals = np.sort(scores, axis=1)[:, -2] if is_complete and scores.shape[1] > 1 else 0
    # Every class gets one, before any gets more.
    for turn in range(int(wanted.max())):
        for place in np.flatnonzero(wanted > turn).tolist():
            free = np.flatnonzero(is_free & (owners < 0))
            ranked = free[np.lexsort(((rivals - scores[:, place])[free], best[free] != place))]
            depth = min(np.sqrt(len(scores)), _PLAIN_PART * np.sum(best[free] == place))
            if len(ranked) and (depth or not turn):
                owners[ranked[int(depth * turn / _SEEDS_BESIDE_OTHER)]] = place
    return owners


def _soundness(agree: np.ndarray, n_classes: int) -> float:
    """The posterior probability that the descriptions beat chance, by the labels that `agree`."""
    if n_classes == 1:
        return _SOUND
    chance, n_agree = 1 / n_classes, agree.sum()
    evidence = n_agree * np.log1p(_SKILL * (1 - chance) / chance)
    evidence += (len(agree) - n_agree) * np.log1p(-_SKILL)
    return float(sigmoid(logit(np.array(_SOUND)) + evidence))
