"""Asking the agent to put into words what the user has just taught."""

from dormouse.lean.hints import TYPE_CHECKING
from dormouse.model.journal import NOTED

if TYPE_CHECKING:
    from dormouse.search.meaning import Meaning

REQUEST = (
    "If the user has just taught something that should hold in later sessions, on other tasks (a rule, a preference, "
    f"a corrected habit, a binding decision, a stable fact), end your answer with one line: `{NOTED} <one sentence "
    "that stands alone, in English>`. Most messages teach nothing; a detail of the present task, pasted text or leave "
    "for one occasion is not a lesson."
)


def is_worth_asking(prompt: str, meaning: "Meaning | None") -> bool:
    from dormouse.language.authorship import own_sentences
    from dormouse.language.speech import classify

    said = classify("user", own_sentences(prompt), is_edge=False, embedder=None)
    return any(sentence.chance("rule", "fact", "pick") >= 0.3 for sentence in said)
