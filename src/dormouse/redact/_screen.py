"""Which finders a text is worth. Each needs some telling word, most texts have none, and most words come again.

A finder's triggers must cover all that it can find: they only save time, and never decide.
"""

from dormouse.lean.caching import cache
from dormouse.lean.hints import Any, Callable
from dormouse.lean.memo import by_word
from dormouse.lean.patterns import pattern
from dormouse.redact._names import SUFFIXES
from dormouse.redact._scan import Span, Text

RANDOM, _VENDORS = "_random.find", "_vendors.find"

_NAME_ENDS = rf"(?:{'|'.join(sorted(SUFFIXES))})*(?![a-z])"
_NAMES = " ".join(
    name + _NAME_ENDS
    for name in ("pass(?:word|wd|phrase|code)?", "pwd?", "secret", "key", "token", "cred(?:s|entials?)", "auth", "pin")
)
# Patterns, each starting with a plain character, for one word in lower case. A word is what lies between spaces.
_TRIGGERS = {
    _VENDORS: "akia asia",
    "_http.find": "authorization bearer$ basic$ cookie ://.*@ ?[a-z_-]+= &[a-z_-]+= ;[a-z_-]+=",
    "_assignments.find": rf"{_NAMES} login(?![a-z]) authenticate(?![a-z])",
    "_flags.find": _NAMES,
    "_commands.find": """mysql mariadb 7za?$ unrar$ curl$ smbclient$ redis-cli$ valkey-cli$ login$ twine$ mongo sqlcmd$
        zip$ mosquitto_ ipmitool$ ldap openssl$ keytool$ jarsigner$ ssh-keygen$ sshpass$ htpasswd$ sudo$ chpasswd
        --password-stdin --with-token identified$ password$ requirepass$ masterauth$""",
    "_prose.find": r"""pass(?:-?(?:w|phrase|code)|e?(?![\w/-])) pwd?\b pin(?<![a-z]...)\b secret\b token\b key\b
        access$ door$ unlock$ recovery$ backup$ security$ 2fa$ contraseña senha kennwort 密码 パスワード""",
    "_prose.find_logins": r"""log(?:$|ged$|-?in\b) sign(?:$|-?in\b) cred(?:s|entials?)\b account\b
        auth(?:enticate)?\b pass(?:word)?\b pwd?\b""",
}
FINDERS = (*_TRIGGERS, RANDOM)
_SHORTEST_TOKEN = 14  # No word that is shorter is taken for its looks alone.
_LONGEST_SCREENED = 300  # Some triggers take time by the square of a word's length.


def _any_of(triggers: str) -> str:
    """Grouped by first character, which takes a third of the time of a flat list."""
    rests: dict[str, list[str]] = {}
    for trigger in dict.fromkeys(triggers.split()):
        rests.setdefault(trigger[0], []).append(trigger[1:])
    return "|".join(f"[{first}](?:{'|'.join(rest)})" for first, rest in rests.items())


_ANY = pattern(_any_of(" ".join(_TRIGGERS.values())))
_EACH = {name: pattern(_any_of(triggers)) for name, triggers in _TRIGGERS.items()}


def suspects(text: str) -> set[str]:
    """The names of the finders that might find something in the text."""
    return set().union(*filter(None, map(_suspects_in, text.split())))


@cache
def finder(name: str) -> Callable[[Text], list[Span]]:
    module, _, function = name.partition(".")
    found: Callable[[Text], list[Span]] = getattr(_module(module), function)
    return found


@cache
def _module(name: str) -> Any:
    return __import__(f"dormouse.redact.{name}", fromlist=["find"])


@by_word
def _suspects_in(word: str) -> tuple[str, ...]:
    if len(word) > _LONGEST_SCREENED or "İ" in word or "\u212a" in word:  # These two have ASCII lower cases.
        return FINDERS
    lower = word.lower()
    found = tuple(name for name, trigger in _EACH.items() if trigger.search(lower)) if _ANY.search(lower) else ()
    if len(word) >= _SHORTEST_TOKEN:
        if _module("_vendors").may_hold_token(word):
            found += (_VENDORS,)
        if word != lower and _module("_random").has_random_part(word):
            found += (RANDOM,)
    return found
