"""From candidates to scores. Signals are added: fusing ranks instead lost ten points of hit@1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from dormouse.language.embedder import Vectors
from dormouse.search.arrays import NO_SEQS, Mask, Scores, Seqs, places, top
from dormouse.search.keywords import WINDOW, Keywords
from dormouse.search.leads import Followed, Lead, follow, worths
from dormouse.search.nearest import vectors_in
from dormouse.search.question import Period, Question
from dormouse.search.wordwise import nearest_words

# With no word in common, anything further than this is unrelated. "Use pnpm, never npm" is 0.21 from "package
# manager", and 0.1 from "database".
NEAR_ENOUGH = 0.2
# The usual cosine of a text that has all of a question's terms. One with no vector, such as a tool's output, is given
# its share of this.
_UNREAD = 0.5
_POOL = 40
_LED = 20  # Candidates from each lead.
_DAY = 86_400
_BEFORE, _AFTER = 3 * _DAY, 10 * _DAY  # How fast a date's pull fades. People tell of a thing mostly after it.
_GOOD_MATCH = 10  # In BM25: about two rare words.
_SAME_WORD, _ANY_WORD = 0.7, 0.15  # Cosines of a word with itself in another sentence, and with an unrelated text.
_OTHER_SENSE = 0.6  # What is left of the first where the model finds that the word is used otherwise.
_WORD_WINDOW = np.array([0.8, 0.9, 1.0, 0.9, 0.8], np.float32)
_REREAD, _THREADS_REREAD, _IN_EACH = 15, 15, 2


@dataclass(frozen=True, slots=True)
class Weights:
    """Fitted on LoCoMo by softmax regression, and rounded. A signal with no weight is not worked out."""

    keywords: float = 1.0
    words: float = 3.8
    meaning: float = 1.5
    date: float = 1.6
    graph: float = 3.0  # About what the name itself would have given.
    window: tuple[float, ...] = WINDOW


@dataclass(frozen=True, slots=True)
class Sense:
    """The question as the model has it."""

    vector: Vectors
    terms: Vectors


@dataclass(frozen=True, slots=True)
class Ranked:
    seqs: Seqs
    signals: dict[str, Scores]
    share: Scores

    @property
    def scores(self) -> Scores:
        return np.asarray(np.sum(list(self.signals.values()), axis=0), np.float32)


def rank(
    question: Question,
    sense: Sense | None,
    matched: Sequence[Keywords],
    leads: Sequence[Lead],
    limit: int,
    weights: Weights,
) -> list[Ranked]:
    """The candidates of each shelf, in no order."""
    periods = question.periods if weights.date else []
    if sense is None:  # `words` then knows nothing that `keywords` does not.
        weights = replace(weights, keywords=2 * weights.keywords, words=weights.words / 2)
    followed = [[follow(lead, keywords) for lead in leads] for keywords in matched]
    pools = [
        _candidates(question, periods, sense, keywords, led, max(_POOL, limit))
        for keywords, led in zip(matched, followed, strict=True)
    ]
    windows = [keywords.windows(seqs) for keywords, (seqs, _) in zip(matched, pools, strict=True)]
    bm25 = [keywords.scores(rows) for keywords, rows in zip(matched, windows, strict=True)]
    # Halfway between the best match and a fixed one: the best of a poor lot is not a good match.
    scale = sqrt(_GOOD_MATCH * max(1e-6, *(scores.max(initial=0) for scores in bm25)))
    ranked = []
    for keywords, led, (seqs, cosines), rows, scores in zip(matched, followed, pools, windows, bm25, strict=True):
        signals = {
            "keywords": weights.keywords * scores / scale,
            "meaning": weights.meaning * cosines,
            "date": weights.date * nearness(keywords.shelf.at[seqs], periods),
            "graph": weights.graph * worths(led, seqs),
        }
        if weights.words:
            signals["words"] = weights.words * _words(keywords, sense, rows, np.sum(list(signals.values()), axis=0))
        ranked.append(Ranked(seqs, signals, keywords.shares(seqs)))
    return ranked


def nearness(at: NDArray[np.float64], periods: Sequence[Period]) -> Scores:
    """1 within a period, and fading on either side."""
    distances = [np.maximum((first - at) / _BEFORE, (at - last) / _AFTER).clip(0) for first, last in periods]
    return np.exp(-np.min(distances, axis=0)).astype(np.float32) if periods else np.zeros(len(at), np.float32)


def _candidates(
    question: Question,
    periods: Sequence[Period],
    sense: Sense | None,
    keywords: Keywords,
    followed: list[Followed],
    limit: int,
) -> tuple[Seqs, Scores]:
    """With their cosines: what has a term, answers what has one, is near in meaning, or is all that a time asks for."""
    shelf = keywords.shelf
    among = [shelf.allowed, *([shelf.allowed & _within(shelf.at, periods, _BEFORE, _AFTER)] if periods else [])]
    sure = keywords.best(limit, among)
    if shelf.threads and len(keywords.window) > 1 and len(question.text.split()) > 1:  # One word asks nothing.
        sure = np.concatenate([sure, shelf.threads[2][sure]])
    if periods and question.is_only_a_time:
        then = np.flatnonzero(shelf.allowed & _within(shelf.at, periods, 0, 0))[-limit:]
        sure = np.concatenate([sure, then.astype(np.int32)])
    led = (each.seqs[top(keywords.shares(each.seqs), _LED)] for each in followed)
    sure = np.concatenate([sure, *led])
    sure = np.unique(sure[shelf.allowed[sure]])
    near = shelf.signs.shortlist(sense.vector, limit // 4, among) if sense else NO_SEQS
    seqs = np.union1d(sure, near)
    cosines = keywords.shares(seqs) * np.float32(_UNREAD if sense else 0)
    if sense and (rows := shelf.vectors(seqs.tolist())):
        owners, vectors = vectors_in(rows)
        cosines[np.searchsorted(seqs, owners)] = vectors @ sense.vector
    kept = (cosines >= NEAR_ENOUGH) | (keywords.bits[seqs] > 0) | (places(sure, seqs) < len(sure))
    return seqs[kept], cosines[kept]


def _within(at: NDArray[np.float64], periods: Sequence[Period], before: float, after: float) -> Mask:
    found: Mask = np.logical_or.reduce([(at >= first - before) & (at <= last + after) for first, last in periods])
    return found


def _words(keywords: Keywords, sense: Sense | None, windows: Seqs, so_far: Scores) -> Scores:
    """For each term, how near the nearest word in the window is; then the mean, by rarity.

    The term itself counts wherever it stands, so tool output and what is not embedded yet are not passed over. Other
    words are read only for the best candidates.
    """
    middle, reach = windows.shape[1] // 2, min(windows.shape[1], len(_WORD_WINDOW)) // 2
    windows = windows[:, middle - reach : middle + reach + 1]
    near = keywords.present(windows) * np.float32(_SAME_WORD)
    if sense and sense.terms.any():
        wanted = np.unique(windows[_worth_rereading(keywords, windows[:, reach], so_far)])
        if len((words := keywords.shelf.words(wanted.tolist(), len(sense.vector))).owners):
            at = places(words.owners, windows)
            found = nearest_words(sense.terms, words).take(at, axis=0, mode="clip")
            near = np.where((at < len(words.owners))[..., None], np.maximum(found, near * _OTHER_SENSE), near)
    fading = _WORD_WINDOW[len(_WORD_WINDOW) // 2 - reach :][: 2 * reach + 1, None]
    weights = np.sqrt(keywords.rarities)
    scores: Scores = ((near * fading).max(axis=1) - _ANY_WORD).clip(0) @ (weights / weights.sum())
    return scores


def _worth_rereading(keywords: Keywords, seqs: Seqs, scores: Scores) -> NDArray[np.intp]:
    """The best, which crowd into a few conversations, and the best of each of the next conversations."""
    chosen = top(scores, _REREAD).tolist()
    if keywords.shelf.threads:
        order, seen = np.argsort(-scores), {0: _IN_EACH}
        for place, thread in zip(order.tolist(), keywords.shelf.threads[0][seqs[order]].tolist(), strict=True):
            if seen.get(thread, 0) < _IN_EACH and (thread in seen or len(seen) <= _THREADS_REREAD):
                seen[thread] = seen.get(thread, 0) + 1
                chosen.append(place)
    return np.array(chosen, np.intp)
