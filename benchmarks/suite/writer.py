"""Writes about a topic: real sentences are spliced, and their nouns, names and numbers replaced."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from random import Random

from .material import JOINTS, NOUN, material

FOLDERS = ("src", "lib", "services", "apps", "packages", "internal", "tests", "scripts")
ENDINGS = ("py", "py", "ts", "ts", "tsx", "go", "rs", "java", "cs", "sql", "yaml", "json", "md")
_SLOT = re.compile(rf"`([^`]+)`|\b(\d{{2,}})\b|{NOUN.pattern}")
_TAIL = 0.45  # Ranks fall off as a power of 1.45, and so the vocabulary grows about as the text's length to the 0.6.


def zipf(chance: Random, flat: int) -> int:
    """A rank with no upper bound. The first `flat` are about equally likely."""
    return int(flat * ((1 - chance.random()) ** (-1 / _TAIL) - 1))


@lru_cache(maxsize=50_000)
def word(rank: int) -> str:
    """Past the real words come coined ones, as a project's own jargon does."""
    nouns = material().nouns
    if rank < len(nouns):
        return nouns[rank]
    head, tail = nouns[rank % len(nouns)], nouns[Random(rank).randrange(len(nouns))]
    return head[:5] + tail[-4:]


def identifier(chance: Random, words: list[str]) -> str:
    known = chance.choice(material().names)
    verb, parts = known.split("_")[0].lower(), chance.sample(words, chance.choice((1, 2, 2)))
    title = "".join(map(str.title, parts))
    return chance.choice((known, "_".join([verb, *parts]), verb + title, title, "_".join(parts).upper()))


def path(chance: Random, words: list[str]) -> str:
    name = "_".join(chance.sample(words, chance.choice((1, 2))))
    return f"{chance.choice(FOLDERS)}/{word(zipf(chance, 5))}/{words[0]}/{name}.{chance.choice(ENDINGS)}"


@dataclass(frozen=True)
class Topic:
    """A part of the project. Its first words are real ones, and choose the sentences that are said about it."""

    words: list[str]
    names: list[str]
    paths: list[str]


@lru_cache(maxsize=2000)
def topic(number: int) -> Topic:
    chance = Random(f"topic {number}")
    words = [word(chance.randrange(most)) for most in (150, 600, 1500)] + [word(zipf(chance, 400)) for _ in range(7)]
    return Topic(words, [identifier(chance, words) for _ in range(10)], [path(chance, words) for _ in range(6)])


@dataclass(frozen=True)
class Writer:
    chance: Random
    topic: Topic

    def sentence(self, use: str) -> str:
        text = self._frame(use)
        if self.chance.random() < 0.5:
            text = self._spliced(text, use)
        return self.reworded(text)

    def reworded(self, text: str) -> str:
        return _SLOT.sub(self._replacement, text)

    def noun(self) -> str:
        return self._favourite(self.topic.words) if self.chance.random() < 0.7 else word(zipf(self.chance, 150))

    def name(self) -> str:
        if self.chance.random() < 0.75:
            return self._favourite(self.topic.names)
        return identifier(self.chance, [self.noun(), self.noun()])

    def path(self) -> str:
        if self.chance.random() < 0.8:
            return self._favourite(self.topic.paths)
        return path(self.chance, [self.noun(), self.noun()])

    def hash(self) -> str:
        return f"{self.chance.getrandbits(160):040x}"[: self.chance.choice((7, 7, 8, 12, 40))]

    def error(self) -> str:
        message = re.sub(r"%[rsd]|\{[^}]*\}", lambda _: self.name(), self.chance.choice(material().errors))
        depth = self.chance.choice((1, 1, 2, 4))
        frames = (f'  File "{self.path()}", line {self.chance.randrange(900)}, in {self.name()}' for _ in range(depth))
        return "\n".join(["Traceback (most recent call last):", *frames, message])

    def code(self) -> str:
        lines = (f"    {self.noun()} = {self.name()}({self.noun()}, {self.noun()})" for _ in range(self.count(3)))
        return "\n".join(["```", f"def {self.name()}({self.noun()}):", *lines, "```"])

    def command(self) -> str:
        known = self.chance.choice(material().commands)
        made = (f"grep -rn {self.name()} src", f"git show {self.hash()}", f"pytest {self.path()} -k {self.noun()}")
        return self.chance.choice((known, known, known, *made))

    def output(self) -> str:
        lines: tuple[Callable[[], str], ...] = (
            lambda: f"{self.hash()} {self.sentence('assistant')}",
            lambda: f"{self.path()}:{self.chance.randrange(900)}: {self.name()}({self.noun()})",
            lambda: self.reworded(self.chance.choice(material().outputs)),
        )
        line = self.chance.choice(lines)
        return self.error() if self.chance.random() < 0.2 else "\n".join(line() for _ in range(self.count(2)))

    def count(self, median: float) -> int:
        """Most are small, and a few are ten times the median."""
        return max(1, min(round(median * self.chance.lognormvariate(0, 0.8)), round(15 * median)))

    def _favourite(self, choices: list[str]) -> str:
        return choices[int(len(choices) * self.chance.random() ** 2)]

    def _frame(self, use: str) -> str:
        on_topic = _holding(use).get(self.chance.choice(self.topic.words[:3]), [])
        is_used = self.chance.random() < min(0.5, len(on_topic) / 20)
        return self.chance.choice(on_topic if is_used else material().sentences[use])

    def _spliced(self, text: str, use: str) -> str:
        """Goes on, after a word such as "because", as another sentence did."""
        words = text.split(" ")
        joints = [place for place in range(3, len(words)) if words[place] in JOINTS]
        if not joints:
            return text
        place = self.chance.choice(joints)
        other = self.chance.choice(_holding(use)[words[place]])
        return " ".join(words[: place + 1]) + " " + f" {other} ".partition(f" {words[place]} ")[2].strip()

    def _replacement(self, match: re.Match[str]) -> str:
        code, number, noun = match.groups()
        if code and " " not in code:
            return f"`{self.path() if '/' in code else self.name()}`"
        if number:
            return str(self.chance.randrange(10 ** (len(number) - 1), 10 ** len(number)))
        if noun and self.chance.random() < 0.6:
            return match[0].removesuffix(noun) + self.noun()
        return match[0]


@cache
def _holding(use: str) -> dict[str, list[str]]:
    """For each word, the sentences that hold it."""
    sentences = defaultdict(list)
    for sentence in material().sentences[use]:
        for held in dict.fromkeys(sentence.split(" ")):
            sentences[held].append(sentence)
    return dict(sentences)
