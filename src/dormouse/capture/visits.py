"""A session stays in the project that it began in. Where it reaches into another, that one's wishes hold as well."""

import os

from dormouse.git.places import as_it_is, is_inside, locate
from dormouse.lean.caches import cached_property
from dormouse.lean.hints import Callable, Iterator, Sequence
from dormouse.lean.records import replace
from dormouse.model.journal import FILE_ACTS, Event, Place
from dormouse.model.paths import is_on_network, whole_path
from dormouse.settings import values
from dormouse.settings.home import Home

_BREAKS = str.maketrans(dict.fromkeys("<>|&;()=,`\"'", " "))
_LONGEST = 20_000  # Characters of a command that are searched for paths.


def within(start: Place, cwd: str) -> Place:
    """The checkout in which a session that began at `start` is now: that one, or another worktree of it."""
    for folder in (cwd, start.root):
        if os.path.isabs(folder) and os.path.isdir(folder) and _continues(here := locate(folder), start):
            return here
    return replace(start, remote=now.remote) if start.birthmark and (now := as_it_is(start)) else start


def _continues(here: Place, start: Place) -> bool:
    """A folder may become a repository meanwhile. What has taken the place of one that is gone is another matter."""
    if start.remote and not start.birthmark:
        return here.main == start.main and here.remote == start.remote
    return here.is_checkout_of(start) and bool(here.birthmark or not start.birthmark)


class Visits:
    def __init__(self, home: Home, place: Place, settings_for: Callable[[Place], values.Settings]) -> None:
        self._home, self._place, self.of = home, place, settings_for
        self.own = settings_for(place)
        self._found: dict[str, list[values.Settings]] = {}

    def settings(self, cwd: str, events: Sequence[Event]) -> values.Settings:
        """The session's own, with the pauses and exclusions of each project that the shell is in or the events name."""
        if not os.path.isabs(cwd) or not self.own.capture or not self._may_differ:
            return self.own
        paths = {cwd, *(path for event in events for path in _paths(event, cwd))}
        if not (visited := [each for path in sorted(paths) for each in self._around(path)]):
            return self.own
        own = set(self.own.exclude)  # Another project's exceptions let nothing in.
        more = [rule for each in visited for rule in each.exclude if rule not in own and not rule.startswith("!")]
        return replace(self.own, capture=all(each.capture for each in visited), exclude=(*self.own.exclude, *more))

    @cached_property
    def _may_differ(self) -> bool:
        return bool(values.parse(self._home)["projects"])

    def _around(self, path: str) -> list[values.Settings]:
        """Of the projects that hold a path, short of the session's own."""
        while not os.path.isdir(path) and path != os.path.dirname(path):
            path = os.path.dirname(path)
        if path not in self._found:
            self._found[path] = []
            there = locate(path)
            if not (there.is_checkout_of(self._place) or is_inside(self._place.root, os.path.realpath(path))):
                self._found[path] = [self.of(there), *self._around(os.path.dirname(there.root))]
        return self._found[path]


def _paths(event: Event, cwd: str) -> Iterator[str]:
    """What a tool's target may name. Hosts that run each command in a new shell show a `cd` only there."""
    target = event.target[:_LONGEST].replace("\0", "").replace("${HOME}", "~").replace("$HOME", "~")
    quoted = [part for quote in "\"'" for part in target.split(quote)[1::2]]
    words = [word.replace("\0", " ") for word in target.replace("\\ ", "\0").translate(_BREAKS).split()]
    for word in {target} if event.act in FILE_ACTS else {*words, *quoted}:
        path = whole_path(cwd, os.path.expanduser(word))
        if word and not is_on_network(path, cwd) and (os.sep in word or "/" in word or os.path.lexists(path)):
            yield os.path.realpath(path) if os.path.islink(path) else path
