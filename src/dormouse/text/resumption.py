"""Whether a prompt asks to go on with earlier work. Every prompt's hook asks, so this loads little."""

from dormouse.lean.patterns import pattern
from dormouse.text.words import content_terms

_LONGEST = 400  # A longer prompt says for itself what the work is.
_HOST = r"(?:claude(?: code)?|codex|copilot|gemini|cursor|opencode|vs ?code)"
_WHO = rf"(?:i|we|you|it|they|things|{_HOST}|the \w+ (?:agent|session))"
_GO_ON = r"(?:continu(?:e|ing)|resume|carry on|keep (?:going|working)|pick (?:\w+ )?(?:back )?up|take (?:it )?over)"
_EARLIER = r"(?:yesterday|last (?:time|night|week)|this morning|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
_LOOKS_BACK = pattern(
    rf"(?i)\bwhere (?:did |had |have )?{_WHO}(?:['’](?:d|ve)| had| have| last)? "
    r"(?:left|leave (?:off|it|things)|stop|g[oe]t (?:up )?to|w(?:as|ere)(?: at| up to)?\b(?! \w+ing))"
    r"|\bwhere (?:was i|were we|are we at)\b(?! \w+ing)"
    rf"|\bwhat(?:ever)? (?:(?:was|were) {_WHO}|{_WHO} (?:was|were)) (?:last |just )?(?:doing|working on|in the middle)"
    rf"|\b(?:{_GO_ON}|finish(?: up| off)?|back to) (?:(?:with|on|from|the|my|our|work|task|what|i|we|in|started) )*"
    rf"(?:(?:{_EARLIER}|{_HOST}|earlier|before)\b(?!['’]s (?!work|task|session))"
    r"|(?:last|previous|other) (?:session|chat|conversation|task|agent))"
    rf"|\bfinish (?:up |off )?what {_WHO} (?:started|began|left)|\bcatch me up\b"
    rf"|\bwhat did {_WHO} do last\b"
    r"|\b(?:left|remain\w*|open|unfinished) from (?:the |my |our )?(?:last|previous|yesterday)"
)
_GOES_ON = pattern(
    r"(?i)(?:^\W*|[.,;!?:—]\s*|\b(?:let['’]?s|please|we|you|us|to|and|then|just|now|ok|okay|so|yes)\s+)"
    rf"(?:{_GO_ON}|finish|(?:get )?back to|what['’]?s (?:left|next)|what (?:is left|remains))\b"
)
_IN_A_HOST = pattern(rf"(?i)\b(?:in|from) {_HOST}\b")
_ELSEWHERE = pattern(
    rf"(?i)\b(?:{_EARLIER}|{_HOST}|(?:last|previous|other) (?:session|chat|conversation|agent|window|terminal))\b"
)
_NAMING = pattern(r"(?i)\b(?:with|on|about|of|to) (?:the|that|those|my|our|it)\b([^.,;?!]*)")
_ASIDE = """continue continuing resume carry keep going working work worked pick back take finish get got left leave
    leaving stop stopped doing started began middle catch remaining remains rest open unfinished next last previous
    time night week yesterday today earlier morning session chat conversation task tasks items things stuff agent job
    claude code codex copilot gemini cursor opencode vs vscode monday tuesday wednesday thursday friday saturday sunday
    hi hey hello good right go ahead remind tell whatever something switched machine laptop window terminal"""


def looks_back(prompt: str) -> bool:
    """Whether it speaks of earlier work, as "where were we?" and "pick up from yesterday" do."""
    if len(prompt) > _LONGEST:
        return False
    return bool(_LOOKS_BACK.search(prompt) or (_IN_A_HOST.search(prompt) and _GOES_ON.search(prompt)))


def means_another_session(prompt: str) -> bool:
    """In the middle of a session, "where were we?" means that session."""
    return looks_back(prompt) and bool(_ELSEWHERE.search(prompt))


def names_its_work(prompt: str) -> bool:
    """As "where did we get to with the export?" does, and "I am back from lunch, where were we?" does not."""
    return any(subject(found[1]) or not found[1].strip() for found in _NAMING.finditer(prompt))


def asks_to_go_on(prompt: str) -> bool:
    """Also "continue" and "finish the export", which may mean the work at hand."""
    return len(prompt) <= _LONGEST and bool(_GOES_ON.search(prompt) or _LOOKS_BACK.search(prompt))


def subject(prompt: str) -> set[str]:
    """The terms with which it says more than "go on"."""
    return set(content_terms(prompt)) - set(content_terms(_ASIDE))


def only_goes_on(prompt: str) -> bool:
    """It does not say what the work is."""
    return asks_to_go_on(prompt) and len(subject(prompt)) <= looks_back(prompt)
