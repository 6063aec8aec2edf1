"""What hooks must know about a live session without the store: a small file of ids, appended to."""

import time

from dormouse.lean import json
from dormouse.lean.caches import cached_property
from dormouse.lean.contexts import suppress
from dormouse.lean.hints import Iterable
from dormouse.model.ids import derive_id
from dormouse.model.journal import Place
from dormouse.settings.home import SESSIONS, SIGHTINGS, Home, append_line, read_whole

_KEPT_SECONDS = 60 * 86400


class Scratch:
    def __init__(self, home: Home, *session: str) -> None:
        self._home = home
        self._path = home.at(SESSIONS, derive_id(*session))

    def told(self) -> set[str]:
        """The memories that the session's context holds."""
        return set(self._values("told"))

    def tell(self, ids: list[str]) -> None:
        self._add([f"told {id}" for id in ids])

    def briefed_at(self) -> float | None:
        return next(reversed(self._times("briefed")), None)

    def began_at(self) -> float | None:
        """When the session's context began, as far as hooks have seen."""
        return next(iter(self._times("briefed")), None)

    def mark_briefed(self, at: float) -> None:
        self._add([f"briefed {at}"])

    def reset(self, *, is_compacted: bool) -> None:
        """The context is new, so all may be told again."""
        self._add(["reset", *(["compacted yes"] * is_compacted)])

    def is_compacted(self) -> bool:
        return bool(self._values("compacted"))

    def sign_in(self, route: str) -> None:
        self._add([f"route {route}."])

    def routes(self) -> list[str]:
        return [line[6:-1] for line in self._lines if line.startswith("route ") and line.endswith(".")]

    def start(self) -> Place | None:
        """Where the session began, as it was then."""
        for line in self._lines:
            if line.startswith("place "):
                with suppress(ValueError, TypeError):  # A full disk leaves half a line.
                    return Place(**json.loads(line.removeprefix("place ")))
        return None

    def first_folder(self) -> str:
        return next((line.removeprefix("folder ") for line in self._lines if line.startswith("folder ")), "")

    def mark_start(self, place: Place, folder: str = "") -> None:
        self._add([f"place {json.dumps(place)}", *[f"folder {folder}"] * (folder.isprintable() and bool(folder))])

    def mark_attended(self) -> None:
        """Its hooks took it for a person's, which its transcript and sleep's own settings may not show."""
        self._add_new(["attended"])

    def is_attended(self) -> bool:
        return "attended" in self._lines

    def mark_scripted(self) -> None:
        self._add_new(["scripted"])

    def is_watched(self) -> bool:
        """Unless hooks have only ever taken it for a script's."""
        return "scripted" not in self._lines or self.is_attended()

    def mark_greeted(self) -> None:
        self._add_new(["greeted"])

    def is_greeted(self) -> bool:
        return "greeted" in self._lines

    def mark_call(self, at: float) -> None:
        """Its agent is about to call one of our MCP tools, whose server is not told which session calls."""
        self._add([f"call {at}"])

    def called_at(self) -> float:
        return max(self._times("call"), default=0)

    def mark_stopped(self, memory: str, at: float) -> None:
        self._add([f"stopped {memory} {at}"])

    def stops(self, memory: str) -> list[float]:
        """When its guard stopped a call."""
        return self._times(f"stopped {memory}")

    def hold(self, call: str, marks: list[str]) -> None:
        """What is to be said after a call, in place of whatever was."""
        if marks != self.held(call):
            self._add([f"held {call} {' '.join(marks)}"])

    def held(self, call: str) -> list[str]:
        return "".join(self._values(f"held {call}")[-1:]).split()

    def schedule(self, prompts: Iterable[str]) -> None:
        self._add_new([_scheduled(prompt) for prompt in prompts])

    def is_scheduled(self, prompt: str) -> bool:
        return _scheduled(prompt) in self._lines

    def occurrence(self, key: str) -> int:
        """How often this was seen before."""
        self._add([f"seen {key}"])
        return self._lines.count(f"seen {key}") - 1

    @cached_property
    def _lines(self) -> list[str]:
        try:
            return read_whole(self._path).decode("utf-8", "replace").split("\n")
        except OSError:
            return []

    def _values(self, name: str) -> list[str]:
        start = max((at for at, line in enumerate(self._lines) if line == "reset"), default=0)
        return [line[len(name) + 1 :] for line in self._lines[start:] if line.startswith(f"{name} ")]

    def _times(self, name: str) -> list[float]:
        """A full disk leaves half a line."""
        return [float(each) for each in self._values(name) if each.replace(".", "", 1).isdecimal()]

    def _add_new(self, lines: list[str]) -> None:
        if new := [line for line in lines if line not in self._lines]:
            self._add(new)

    def _add(self, lines: list[str]) -> None:
        self._lines.extend(lines)
        if lines:
            with suppress(OSError):  # A note said twice does less harm than none. The spool reports a full disk.
                self._home.made(SESSIONS)
                append_line(self._path, "\n".join(lines))


def _scheduled(prompt: str) -> str:
    return f"scheduled {derive_id(prompt.strip())}"


def prune(home: Home) -> None:
    for path in (*home.sessions.glob("*"), *(home.path / SIGHTINGS).glob("*")):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                path.unlink()
