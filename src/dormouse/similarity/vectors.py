"""Giving vectors to the memories, events and symbols that have none: memories first, then the newest events."""

import re
from collections.abc import Sequence

from dormouse.embeddings.embedder import Embedder, pack
from dormouse.model.journal import Event, Origin
from dormouse.model.memory import Memory
from dormouse.similarity.meaning import pack_memory
from dormouse.similarity.word_vectors import pack_words
from dormouse.store import Store
from dormouse.store.code_descriptions import Key
from dormouse.text.symbols import as_prose

_BATCH = 64
_MARKDOWN = re.compile(r"(?m)`|\*\*|^[#|]")
# Its marks, rules and brackets, and what joins the parts of a path or a name.
_MARKS = re.compile(r"[`*#|_/\\()\[\]{}<>=~\"—→\u2500-\u257f-]+|[.:](?=[^\W\d])")
_MOST_WORDS = 128  # With 64, search found fewer of the answers that lie deep in a long message.


def embed_memories(store: Store, embedder: Embedder) -> int:
    store.vectors.adopt(embedder.name)
    done = 0
    while memories := store.memories.at(store.vectors.waiting_memories(_BATCH)):
        made = _memory_vectors(memories, embedder)
        with store.transaction():
            if store.vectors.model != embedder.name:
                break
            for seq, now in store.memories.at(made).items():
                if now == memories[seq]:  # Otherwise it changed meanwhile, and stays in the queue.
                    store.vectors.put_memory(seq, *made[seq])
        done += len(made)
    return done


def embed_events(store: Store, embedder: Embedder) -> int:
    """One batch, so that the caller can do more urgent work between two."""
    store.vectors.adopt(embedder.name)
    events = store.journal.at(store.vectors.waiting_events(_BATCH))
    made = dict(zip(events, packed(list(map(_spoken, events)), embedder), strict=True))
    with store.transaction():
        unchanged = (event for event in store.journal.at(event.seq for event in events) if event in made)
        if store.vectors.model == embedder.name:
            store.vectors.put_events({event.seq: made[event] for event in unchanged})
    return len(events)


def embed_symbols(store: Store, embedder: Embedder, keys: Sequence[Key]) -> int:
    store.vectors.adopt(embedder.name)
    described = store.code.descriptions
    found = described.get(keys)
    made = dict(zip(found, packed(list(map(as_prose, found.values())), embedder), strict=True))
    with store.transaction():
        if store.vectors.model == embedder.name:
            described.put_vectors({key: made[key] for key, now in described.get(found).items() if now == found[key]})
    return len(made)


def packed(texts: Sequence[str], embedder: Embedder) -> list[tuple[bytes, bytes]]:
    """Each one's vector, and the signs of its words' vectors."""
    pairs = zip(texts, embedder.embed_all(texts), strict=True)
    return [(pack(embedding.vector), pack_words(embedding, embedder.words(text))) for text, embedding in pairs]


def _memory_vectors(memories: dict[int, Memory], embedder: Embedder) -> dict[int, tuple[bytes, bytes]]:
    """A lone memory has just been compared with others, so the embedder still holds its vectors."""
    texts = list(dict.fromkeys(text for memory in memories.values() for text in (memory.text, *memory.cues.situations)))
    made = dict(zip(texts, embedder.embed_all(texts) if len(memories) > 1 else map(embedder.embed, texts), strict=True))
    return {
        seq: pack_memory(made[memory.text], [made[text] for text in memory.cues.situations])
        for seq, memory in memories.items()
    }


def _spoken(event: Event) -> str:
    text = _opening_words(event.text) if event.origin is Origin.AGENT and _MARKDOWN.search(event.text) else event.text
    return f"{event.speaker}: {text}" if event.speaker else text


def _opening_words(answer: str) -> str:
    """A model takes as long for a mark as for a word, and agents write most of the text and nearly all the marks."""
    return " ".join(_MARKS.sub(" ", answer).split(maxsplit=_MOST_WORDS)[:_MOST_WORDS]) or answer
