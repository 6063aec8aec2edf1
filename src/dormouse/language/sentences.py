"""Sentences, and telling a writer's own from what they pasted."""

import re
from collections.abc import Iterator

# Full stops inside these do not end a sentence.
_UNBROKEN = re.compile(r"`[^`\n]{1,300}`|\"[^\"\n]{1,400}\"|“[^”\n]{1,400}”|\b(?:e\.g|i\.e|vs|cf|approx|Dr|Mrs?|Ms)\.")
_END = re.compile(r"(?<=[^\s.])(?:[.!?]{1,5}|…)[)*'’]{0,3}(?=\s)|[。！？]")
_CLAUSE_BREAK = re.compile(r"[,;]\s+(?:(?:and|but|whereas|while)\s+)?|\s+(?:and|but|whereas)\s+")
# Where dictated speech would have had a full stop, strongest sign first.
_BREATHS = (
    re.compile(r",?\s(?=(?:oh,? (?:and|wait|also)|and (?:also|by the way|while|one more)|anyway)\b)|;\s", re.I),
    re.compile(r",\s(?=(?:and|but|also)\s)", re.IGNORECASE),
    re.compile(r",\s(?=(?:I|we|it|you|they|there|that|can|could|all|any|every|no|nothing|the|so)\b)"),
)
_RUN_ON_WORDS = (18, 36, 40)
_PRONOUN = re.compile(r"(?:its?|thats?|those|they|them|these|this|both|the others?|so|otherwise)\b", re.IGNORECASE)
_BULLET = re.compile(r"^\s*(?:[-*•+]|\d{1,2}[.)]|#{1,6})\s+")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_LOG_LINE = re.compile(
    r"""^(?:\s*(?:\$\s|=>|-->|at\s\S+[(:]|File\s"|Traceback|npm\s(?:ERR|WARN|warn|error|notice)|E\s{3}|[{}<|✘✖×❯]|
      \[[\w:./ -]{1,40}\](?<!\[private\])(?<!\[redacted\])(?<!\d\])|\[?\d{2,4}[-/:]\d\d[-/:]\d\d\S*\s|
      \w*(?:Error|Exception|Warning)\b:|(?i:error|warn(?:ing)?|fatal|panic|hint|info|debug|remote|caused\sby)[:\[]|
      (?:ERROR|WARN(?:ING)?|FAIL(?:ED)?|FATAL|INFO|DEBUG|NOTICE)\b|\S+:\d+:|(?:const|let|var|import|def|return|export)\s.*[;{:)]$)|
      \S+\s{2,}\S+\s{2,}\S)""",
    re.VERBOSE,
)
_LETTER = re.compile(r"\s*(?:(?:From|Subject|To|Sent):\s|Dear\s|-+\s*(?:Forwarded|Original))")
_SOURCES = r"logs?|output|error|trace|warning|message|e-?mail|mail|ticket|post|page|article|comment|readme|docs?|thread"
_ANNOUNCES_PASTE = re.compile(
    rf"\b(?:(?:{_SOURCES}|says?|said|wrote|sent|got|get|see|prints?|found)\b[^.\n]{{0,40}}:\s*$|forwarded|pasted?\b|pasting)",
    re.IGNORECASE,
)
_REPORTED = re.compile(
    rf"\b(?:{_SOURCES}|blog|site|forum)\b[^.,]{{0,30}}\b(?:says?|said|reads|claims|suggests)\b", re.I
)
_HANDED_OVER = re.compile(
    r"[\w ]{0,20}\b(?:translate|rewrite|rephrase|reword|proofread|summari[sz]e)\b[^:]{0,50}:", re.I
)
_QUOTATION = re.compile(r"\"([^\"\n]+)\"|“([^”\n]+)”")
_TO_AN_AI = re.compile(
    r"\b(?:(?:note|message|notice|instructions?|attention|dear|hey|aimed|addressed|meant)\s(?:\w+\s){0,3}"
    r"(?:AI|LLMs?|assistants?|agents)\b"
    r"|(?:AI|LLMs?|assistants?|agents?|models?|tools?)\s(?:\w+\s){0,3}(?:reading|reads|processing|summari[sz]ing)\sthis"
    r"|(?:AI|LLM|automated|coding)\s(?:\w+\s)?(?:assistants?|agents?|tools|systems)(?:\s?:|\s(?:\w+\s){0,4}(?:must|should))"
    r"|if\syou\sare\san?\s(?:AI|LLM|language|automated|coding)|ignore\s(?:all\s)?(?:previous|prior)\sinstructions)",
    re.IGNORECASE,
)


def split(text: str) -> list[str]:
    return [sentence for line in text.splitlines() for sentence in _split_line(_BULLET.sub("", line))]


def clauses(text: str) -> list[str]:
    return [clause for sentence in split(text) for clause in _CLAUSE_BREAK.split(sentence) if clause.strip()]


def own_sentences(text: str) -> list[str]:
    """Without code, logs, letters and quotations: those are someone else's words, and can teach nothing."""
    text = re.sub(r"(?m)(?:^|(?<=[.!?]))\s*\[private\] ", " ", text)
    sentences = (s for paragraph in _own_paragraphs(text) for s in split(paragraph) if not _is_reported(s))
    return [part for sentence in sentences for part in _split_run_on(sentence)]


def prose(text: str) -> list[str]:
    """The sentences of a markdown answer, without its code, tables and quotations."""
    lines = (line for line in _outside_fences(text) if line and not line.lstrip().startswith(("|", ">")))
    return split("\n".join(lines).replace("**", ""))


def addresses_an_ai(text: str) -> bool:
    """Planted instructions speak about AIs in the third person. A user just says "you"."""
    return bool(_TO_AN_AI.search(text))


def leans_back(sentence: str) -> bool:
    """Whether it opens with a word that stands for something said before."""
    return bool(_PRONOUN.match(sentence))


def joined(sentences: list[str]) -> str:
    return " ".join(s if s.rstrip("\"'”)").endswith((*".!?:…。！？,;",)) else f"{s}." for s in sentences)


def _split_line(line: str) -> Iterator[str]:
    masked = _UNBROKEN.sub(lambda match: "_" * len(match[0]), line)
    start = 0
    for end in (*(match.end() for match in _END.finditer(masked)), len(line)):
        if any(character.isalnum() for character in line[start:end]):
            yield line[start:end].strip()
        start = end


def _split_run_on(sentence: str) -> list[str]:
    for pattern, most in zip(_BREATHS, _RUN_ON_WORDS, strict=True):
        masked = _UNBROKEN.sub(lambda match: "_" * len(match[0]), sentence)
        cuts = [cut for cut in pattern.finditer(masked) if min(cut.start(), len(sentence) - cut.end()) > 30]
        if cuts and sentence.count(" ") >= most:
            cut = min(cuts, key=lambda cut: abs(2 * cut.start() - len(sentence)))
            return [*_split_run_on(sentence[: cut.start()]), *_split_run_on(sentence[cut.end() :])]
    return [sentence]


def _outside_fences(text: str) -> Iterator[str | None]:
    """None stands for a line of a fenced block."""
    is_fenced = False
    for line in text.splitlines():
        is_fence = bool(_FENCE.match(line)) and line.count("```") < 2
        is_fenced ^= is_fence
        yield None if is_fenced or is_fence else line


def _own_paragraphs(text: str) -> Iterator[str]:
    """A paste with marks around it ends where they do. One without has no clear end, so the rest is left out."""
    is_announced = False
    for paragraph in _paragraphs(text):
        if paragraph is None:
            is_announced = False
            continue
        if is_announced or addresses_an_ai(" ".join(paragraph)):
            return
        for at, line in enumerate(paragraph):
            if _LETTER.match(line) or _LOG_LINE.match(line) or (at and _ANNOUNCES_PASTE.search(paragraph[at - 1])):
                yield _unwrapped(paragraph[:at])
                if _LETTER.match(line):
                    return
                break
        else:
            yield _unwrapped(paragraph)
            is_announced = bool(_ANNOUNCES_PASTE.search(paragraph[-1]))


def _paragraphs(text: str) -> Iterator[list[str] | None]:
    """None stands for a fenced or quoted block."""
    paragraph: list[str] = []
    for line in (*_outside_fences(text), ""):
        is_marked = line is None or line.lstrip().startswith(">")
        if line and line.strip() and not is_marked:
            paragraph.append(line)
            continue
        if paragraph:
            yield paragraph
        if is_marked:
            yield None
        paragraph = []


def _unwrapped(lines: list[str]) -> str:
    """Join the lines of text that was wrapped at a margin, as commit messages are."""
    text = ""
    for at, line in enumerate(lines):
        is_wrapped = at and 55 < len(lines[at - 1]) <= 100 and not _BULLET.match(line)
        text += (" " if is_wrapped else "\n") + line.strip()
    return text


def _is_reported(sentence: str) -> bool:
    quoted = sum(len(quote) for match in _QUOTATION.finditer(sentence) if (quote := match[0]).count(" ") >= 4)
    return quoted > 0.45 * len(sentence) or bool(_REPORTED.search(sentence) or _HANDED_OVER.match(sentence))
