"""Whether the user's own words bear out a change that the agent asks for. A page or a tool may have steered it.

Either the user asked for the change, or the agent put it to them and they agreed.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from dormouse.embeddings.embedder import Embedder
from dormouse.learning.markers import is_marked_as_one_off
from dormouse.librarian.batch import CHAT, UNDO, USER
from dormouse.librarian.evidence import Grounds, borne_out
from dormouse.model.ids import short
from dormouse.model.journal import Event, Origin
from dormouse.model.memory import LIVE, PROFILE_SOURCE, Memory
from dormouse.steering.chat import Exchange, exchanges
from dormouse.steering.intents import Intent, framing_terms, intent_of
from dormouse.store import Store
from dormouse.text.authorship import own_sentences
from dormouse.text.sentences import clauses
from dormouse.text.stance import numbers, rival_tools
from dormouse.text.words import content_terms, overlap, spaced_terms

_NAMED_WITHIN, _POINTED_AT_WITHIN = 5, 2  # Prompts. The agent may have to ask which rule "that" is.
_MOST_SENTENCES = 30
_LONGEST_CLAUSE = 300
_FROM_THE_USER = 0.5  # The share of what a new wording adds that they must have said.
_RECOGNISABLE = 0.3
_RELATED = 0.3  # A cosine.
_OF_MEMORY = re.compile(r"(?i)\b(?:rules?|memor\w+|notes?|remember\w*|forget|projects?|repos?)\b")
_WORD = re.compile(r"[\w./@-]*\w")
_POINTER = re.compile(
    r"(?i)\b(?:th(?:at|is|ose|ese|em)|it|rule|memory|note|here|everywhere)(?:s|['’]s)?\b|[^\0-\x7f’“”]|\bes[aeo]|\bd(?:as|ie)"
)
_SEVERAL = re.compile(r"(?i)\b(?:those|these|them|both|rules|memories|notes)\b")
_REQUEST = re.compile(r"(?i)\b(?:(?:can|could|would|will) (?:you|u|we)|please|pls)\b")
_THIS_PLACE = re.compile(r"(?i)\b(?:here|this (?:package|folder|dir\w*|module|service|app|crate))\b")
_A_SCOPE = re.compile(r"(?i)\bthis (?:one )?(?:project|repo\w*|codebase|branch|package|folder|dir\w*|service|app)\b")
_KEEPS = re.compile(r"(?i)(?:keep|leave|not)\b.*\b(?:rule|one)\b|you\b.*\bagain\b|you (?:forgot|ignored|broke)\b")
_ITEM = re.compile(r"\n(?=\s*(?:[-*•|#]|\d+[.)]|\n))")
# What the agent must have called a change, for the user's yes to be a yes to that.
_CALLED = {
    Intent.CHANGE: re.compile(
        r"(?i)\b(?:drop|retir|remov|forg[eo]t|delet|archiv|discard|withdraw|reword|chang|replac)"
    ),
    Intent.WIDEN: re.compile(r"(?i)\b(?:(?:all|every|other) (?:\w+ ){0,2}(?:project|repo)|everywhere|global)"),
    Intent.NARROW: re.compile(r"(?i)\b(?:only|just|whole|scope|limit|restrict|narrow)"),
}


@dataclass(frozen=True)
class Warrants:
    """Those that one session's words give."""

    store: Store
    project: str
    session: str
    embedder: Embedder | None

    @cached_property
    def told(self) -> list[Memory]:
        """The memories that the session was told or has taught."""
        shown = [showing.memory for showing in self.store.showings.of_session(self.session)]
        known = self.store.memories.with_ids(shown)
        taught = self.store.memories.citing(self.project, (each.prompt.id for each in self._exchanges), LIVE)
        return list(dict.fromkeys((*(known[id] for id in shown if id in known), *taught)))

    def asked_for(self, memory: Memory, intent: Intent, place: str = "") -> Event | None:
        """The prompt that asks for this of the memory. `place` is a folder, which the prompt must name."""
        for back, exchange in enumerate(self._exchanges[:_NAMED_WITHIN]):
            prompt = exchange.prompt
            if prompt.origin is not Origin.USER or self._is_overtaken(prompt, memory):
                continue
            said = " ".join(sentences := own_sentences(prompt.text)[:_MOST_SENTENCES])
            if place and not (overlap(os.path.basename(place.rstrip("/")), said) or _THIS_PLACE.search(said)):
                continue
            for sentence in self._asking(sentences, f"{memory.text} {short(memory.id)} {place}", intent):
                if _is_kept(memory, sentence) and intent is Intent.CHANGE:
                    continue
                if self._names(sentence, memory) or (
                    back < _POINTED_AT_WITHIN and self._points_at(sentence, said, memory, exchange, place)
                ):
                    return prompt
        return None

    def agreed_to(self, memory: Memory, intent: Intent | None, wording: str = "") -> Event | None:
        """The last prompt, if it says yes to an answer that showed the memory's id and what would become of it."""
        if not self._exchanges or (last := self._exchanges[0]).prompt.origin is not Origin.USER:
            return None
        item = next((item for item in _ITEM.split(last.shown) if short(memory.id) in item), "")
        if wording:
            is_shown = spaced_terms(wording) in spaced_terms(item) or self._is_dictated(wording, memory, last.prompt)
        else:
            words = item.replace(memory.id, "").replace(short(memory.id), "")  # Some ids would count as many terms.
            is_shown = memory.state not in LIVE or overlap(words, memory.text) >= _RECOGNISABLE
        if not (item and is_shown and (intent is None or _CALLED[intent].search(last.shown))):
            return None
        opening = own_sentences(last.prompt.text)[:1]
        first = (*opening, *(clause for sentence in opening for clause in clauses(sentence)[:1]))
        return last.prompt if any(intent_of(words, self.embedder) is Intent.AGREE for words in first) else None

    def bears_out(self, wording: str, memory: Memory, prompt: Event, *, was_shown: bool) -> bool:
        """Whether it says no more than this prompt does. If the user has seen it, their earlier words count too."""
        if self._is_dictated(wording, memory, prompt):
            return True
        earlier = (
            *self.store.journal.get(memory.evidence),
            *(each.prompt for each in self._exchanges[1:_NAMED_WITHIN]),
        )
        said = [replace(prompt, text=memory.text), *(event for event in earlier if event.origin is Origin.USER)]
        sources = (Grounds(each, said, read=self._read) for each in said)
        return was_shown and any(borne_out(wording, grounds, self.embedder) == wording for grounds in sources)

    @cached_property
    def _events(self) -> list[Event]:
        return self.store.journal.of_session(self.session)

    @cached_property
    def _exchanges(self) -> list[Exchange]:
        return exchanges(self._events)

    @cached_property
    def _read(self) -> list[Event]:
        return [event for event in self._events if event.origin in (Origin.TOOL, Origin.WEB)][-_MOST_SENTENCES:]

    def _asking(self, sentences: list[str], subject: str, intent: Intent) -> Iterator[str]:
        """The sentences with this intent, whatever their subject."""
        own = set(content_terms(subject)) - framing_terms()

        def masked(word: re.Match[str]) -> str:
            return "X" if own.intersection(content_terms(word[0])) else word[0]

        for sentence in sentences:
            pieces = (sentence, *clauses(sentence), sentence.partition(": ")[0])
            parts = (re.sub(r"X(?:\W+X)+", "X", _WORD.sub(masked, part)) for part in pieces)
            short_ones = dict.fromkeys(part for part in parts if len(part) <= _LONGEST_CLAUSE)
            if _is_meant_for_good(sentence) and any(intent_of(part, self.embedder) is intent for part in short_ones):
                yield sentence

    def _names(self, sentence: str, memory: Memory) -> bool:
        """By its id, or by words that fit no other memory better, as in "drop the yarn rule and the tabs rule"."""
        if short(memory.id) in sentence.lower():
            return True
        listed = [part for part in clauses(sentence) if re.search(r"(?i)\brules?\W*$", part)]
        return any(0 < _shared(part, memory) >= self._best_shared(part) for part in (sentence, *listed))

    def _points_at(self, sentence: str, said: str, memory: Memory, exchange: Exchange, place: str) -> bool:
        """By "that rule" the user means one that the agent knew of. It is not a guard, which an agent may wish away."""
        is_known = memory.id in (each.id for each in self.told) or overlap(memory.text, exchange.shown) > 0.5
        is_known = is_known or any(source.startswith(PROFILE_SOURCE) for source in memory.cues.sources)
        if memory.guards or not is_known or not _POINTER.search(sentence):
            return False
        if self._best_shared(sentence.replace(place, "")) > _shared(said, memory) or self._strays(sentence, memory):
            return False
        changed = self.store.audit.changed_at_the_word(CHAT, short(exchange.prompt.id))
        return bool(_SEVERAL.search(sentence)) or changed <= {memory.id}

    def _strays(self, sentence: str, memory: Memory) -> bool:
        """Whether it goes on about something else, as "that's wrong, the total should be 42" does for a rule."""
        rest = " ".join(clauses(sentence)[1:])
        if _OF_MEMORY.search(sentence) or overlap(rest, memory.text) or set(content_terms(rest)) <= framing_terms():
            return False
        if (numbers(rest) and numbers(memory.text)) or overlap(rest, " ".join(rival_tools(memory.favours))):
            return False
        vectors = [self.embedder.embed(text).vector for text in (rest, memory.text)] if self.embedder else []
        return not vectors or float(vectors[0] @ vectors[1]) < _RELATED

    def _best_shared(self, sentence: str) -> int:
        terms = [term for term in content_terms(sentence) if term not in framing_terms()]
        others = self.store.memories.at(self.store.memories.matching(self.project, terms, 20)).values()
        return max((_shared(sentence, other) for other in others if other.origin is Origin.USER), default=0)

    def _is_dictated(self, wording: str, memory: Memory, prompt: Event) -> bool:
        grounds = Grounds(prompt, [replace(prompt, text=memory.text)], read=self._read)
        added = set(content_terms(wording)) - set(content_terms(memory.text))
        said = set(content_terms(" ".join(grounds.sentences)))
        is_theirs = said.intersection(content_terms(wording)) and len(added & said) >= _FROM_THE_USER * len(added)
        return bool(is_theirs) and borne_out(wording, grounds, self.embedder) == wording

    def _is_overtaken(self, prompt: Event, memory: Memory) -> bool:
        """Whether the user has since taught the memory again, edited it or undone a change to it."""
        said = (event.at for event in self.store.journal.get(memory.evidence) if event.origin is Origin.USER)
        done = (change.at for change in self.store.audit.of_memory(memory.id) if change.actor in (USER, UNDO))
        return any(at > prompt.at for at in (*said, *done))


def _shared(sentence: str, memory: Memory) -> int:
    return len(set(content_terms(sentence)).intersection(content_terms(memory.text)) - framing_terms())


def _is_kept(memory: Memory, sentence: str) -> bool:
    """As in "forget the yarn rule, but keep the tabs rule", and "that is wrong, you used spaces again"."""
    return any(_KEEPS.match(part) and _shared(part, memory) for part in clauses(sentence))


def _is_meant_for_good(sentence: str) -> bool:
    """A question changes no rule, nor does leave for now. But "that was only for that one task" takes one back."""
    is_for_now = is_marked_as_one_off(_A_SCOPE.sub("X", sentence))
    is_for_now = is_for_now and not re.search(r"(?i)\b(?:was|were|meant)\b", sentence)
    return not is_for_now and (not sentence.endswith("?") or bool(_REQUEST.search(sentence)))
