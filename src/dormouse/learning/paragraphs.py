"""An agent's answer as its paragraphs and lists, each of which is read by itself."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from dormouse.classifiers.speech import LABELS, Sentence, classify
from dormouse.embeddings.embedder import Embedder
from dormouse.markup.blocks import LISTS, Block, blocks_of, inline, is_bold
from dormouse.model.journal import NOTED, Event
from dormouse.text.sentences import BULLET, outside_fences, prose

_LINK = re.compile(r"\[([^\]\n]{1,200})\]\([^)\s]{1,400}\)")
_HEADING = re.compile(r"\s*(?:#{1,6}\s.*|\*\*[^*]{1,80}\*\*:?|.{1,60}:)\s*")
_ASIDE = re.compile(r"─{5,}")  # Claude Code's explanatory style sets its lessons for the reader between such rules.
_CODE, _FILE, _BRACKETS = re.compile(r"`[^`]*`"), re.compile(r"\S+/\S+\.\S+"), re.compile(r" \([^()]*\)")
_SHORT_NAME = 18
_MOST_SENTENCES = 12


@dataclass
class Paragraph:
    """Running text, or a list with the line that introduces it."""

    lines: list[str]
    embedder: Embedder | None
    is_list: bool = False

    @cached_property
    def sentences(self) -> list[Sentence]:
        """No network runs until the odds of one are asked for."""
        return [Sentence(text, _Odds(self, at)) for at, text in enumerate(self._texts)]

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def odds(self) -> list[dict[str, float]]:
        """The networks that read meaning and those that read words go wrong in different places, so both vote."""
        by_meaning = self._read(self.embedder) if self.embedder else self._by_words
        return [
            {label: _voted(meant.odds[label], worded.odds[label]) for label in meant.odds}
            for meant, worded in zip(by_meaning, self._by_words, strict=True)
        ]

    def highest_possible(self, label: str) -> float:
        """No sentence's chance is above this, which is known without the embedding model."""
        return max((_voted(1, worded.odds[label]) for worded in self._by_words), default=0)

    @cached_property
    def _texts(self) -> list[str]:
        return prose(self.text)[:_MOST_SENTENCES]

    @cached_property
    def _by_words(self) -> list[Sentence]:
        return self._read(None)

    def _read(self, embedder: Embedder | None) -> list[Sentence]:
        return classify("agent", list(map(_plain, self._texts)), is_edge=True, embedder=embedder)


class _Odds(Mapping[str, float]):
    def __init__(self, paragraph: Paragraph, at: int) -> None:
        self._paragraph, self._at = paragraph, at

    def __getitem__(self, label: str) -> float:
        return self._paragraph.odds[self._at][label]

    def __iter__(self) -> Iterator[str]:
        return iter(LABELS["agent"])

    def __len__(self) -> int:
        return len(LABELS["agent"])


@dataclass(frozen=True)
class HeadedList:
    heading: str
    items: tuple[str, ...]  # Each on one line, without its inner lists.


def paragraphs(answer: Event, embedder: Embedder | None) -> list[Paragraph]:
    found: list[Paragraph] = []
    is_open = False
    for line in _own_lines(answer.text):
        if not line.strip():
            is_open = False
            continue
        is_item = _is_item(line)
        last = found[-1] if found else None
        is_introduced = last and not last.is_list and len(last.lines) == 1 and _HEADING.fullmatch(last.lines[0])
        goes_on = last and (last.is_list and line[0] in " \t" if not is_item else last.is_list)
        if last and not line.startswith("#") and (is_introduced or goes_on or (is_open and last.is_list == is_item)):
            last.lines.append(line)
            last.is_list |= is_item
        else:
            found.append(Paragraph([line], embedder, is_item))
        is_open = True
    return found


def headed_lists(answer: Event) -> list[HeadedList]:
    """Each list under the line that leads to it, and again under the heading of its section."""
    return list(_headed(blocks_of(textwrap.dedent("\n".join(_own_lines(answer.text))))))


def _headed(blocks: list[Block]) -> Iterator[HeadedList]:
    section = lead = ""
    for block in blocks:
        if block.type in ("heading", "paragraph"):
            line = block.children[0].content.rpartition("\n")[2]
            lead = "".join(prose(line)[-1:])
            section = lead if block.type == "heading" or is_bold(line) else section
        elif block.type in LISTS:
            entries = [item.children for item in block.children if item.children]
            items = tuple(inline(first).replace("**", "") for first, *_ in entries if first.type == "paragraph")
            yield from (HeadedList(heading, items) for heading in dict.fromkeys((lead, section)))
            yield from (inner for entry in entries for inner in _headed(entry))
            section = lead = ""


def _voted(by_meaning: float, by_words: float) -> float:
    return (2 * by_meaning + by_words) / 3


def _plain(sentence: str) -> str:
    """Without its asides and long names, whose many tokens would drown out how it is put."""
    named = _CODE.sub(lambda code: _stand_in(code[0]), sentence)
    return _BRACKETS.sub("", named)


def _stand_in(code: str) -> str:
    return code if len(code) <= _SHORT_NAME else "`src/app.py`" if _FILE.fullmatch(code) else "`name`"


def _is_item(line: str) -> bool:
    return bool(BULLET.match(line)) and not line.lstrip().startswith("#")


def _own_lines(text: str) -> Iterator[str]:
    """Code, tables, quotations, asides and the note of what the user taught leave a blank line."""
    is_aside = False
    for line in outside_fences(text):
        is_rule = bool(line and _ASIDE.search(line))
        is_aside = bool(line and "★" in line) if is_rule else is_aside
        is_other = line is None or line.lstrip().startswith(("|", ">")) or NOTED in line
        yield "" if is_other or is_rule or is_aside else _LINK.sub(r"\1", line or "")
