"""Steps that the user keeps adding to their requests. No one message shows that they last."""

import re
from collections.abc import Iterator

from dormouse.language.lessons import by_wording
from dormouse.language.words import overlap
from dormouse.model.journal import Event
from dormouse.model.memory import SURE, Kind
from dormouse.sleep.drafting import Claim
from dormouse.sleep.markers import gives_leave, is_marked_as_one_off
from dormouse.sleep.outline import Turn
from dormouse.sleep.passages import is_whole, refers_back, trimmed
from dormouse.sleep.recurrence import History, Phrase, Saying, clauses_of, phrases

SESSIONS = 4
_LEAST_WORDING = -1.5
_MOST_TERMS = 8
_MOST_EVIDENCE = 8
# However often the user orders one of these, they decide when. It must never read as standing leave.
_OUTWARD = re.compile(r"\b(?:delete|remove|drop|close|ship|send|force|skip|PR|pull request)\b", re.IGNORECASE)
_COURTESY = re.compile(
    r"^(?:(?:please|pls|also|then|now|lets|let['’]s|(?:can|could) you)\W+)+|\W+(?:please|pls|too)$", re.I
)


def habits(turn: Turn, history: History, known: list[str]) -> Iterator[Claim]:
    """At most one for a message: the step that the most sessions share, of those that no `known` text holds."""
    if (prompt := turn.prompt) is None:
        return
    steps = (phrase for phrase in phrases(prompt.text) if _is_a_step(phrase))
    steps = (step for step in steps if all(overlap(step.text, text) < 0.5 for text in known))
    found = [(phrase, history.repeated(phrase.text, prompt)) for phrase in steps]
    for phrase, earlier in sorted(found, key=lambda pair: -len(pair[1])):
        if _is_a_habit(phrase, earlier) and by_wording(phrase.text, turn.embedder) >= _LEAST_WORDING:
            yield _claim(phrase, earlier, prompt)
            return


def _is_a_step(phrase: Phrase) -> bool:
    text = phrase.text
    is_outward = gives_leave(text) or _OUTWARD.search(text)
    is_plain = is_whole(text) and not (is_outward or is_marked_as_one_off(text) or refers_back(text))
    return is_plain and len(phrase.terms) <= _MOST_TERMS and len(clauses_of(text)) == 1


def _is_a_habit(phrase: Phrase, earlier: list[Saying]) -> bool:
    """It must come with different tasks. A request that is only made again, such as "run the tests", is no habit."""
    added = [saying for saying in earlier if saying.phrase.is_added]
    tasks = {saying.prompt.text.replace(saying.phrase.text, "") for saying in added}
    return phrase.is_added and len(earlier) + 1 >= SESSIONS and len(tasks) + 1 >= SESSIONS - 1


def _claim(phrase: Phrase, earlier: list[Saying], prompt: Event) -> Claim:
    spellings = [phrase.text, *(saying.phrase.text for saying in earlier)]
    usual = max(spellings, key=lambda one: sum(overlap(one, other) + overlap(other, one) for other in spellings))
    text = f"The user keeps having to add: “{_COURTESY.sub('', trimmed(usual).rstrip('.!'))}”."
    evidence = (prompt, *(saying.prompt for saying in earlier[:_MOST_EVIDENCE]))
    return Claim(Kind.PREFERENCE, text, evidence, SURE + 0.1, f"said in {len(earlier) + 1} sessions")
