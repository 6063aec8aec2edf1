"""What the user can do with a memory's checks, and what those have caught or would have."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from dormouse.checks.actions import Action, has_acted, recorded_action
from dormouse.checks.check import PATH_FORMS, CheckForm, RuleCheck
from dormouse.checks.circumstances import Circumstances
from dormouse.checks.derivation import Derivation
from dormouse.checks.validity import why_meaningless
from dormouse.git.places import relative
from dormouse.librarian.batch import USER, open_batch
from dormouse.librarian.checks import checked_check, derived, inventory_of
from dormouse.librarian.proposals import promote
from dormouse.memories.lookup import find_memory
from dormouse.memories.views import iso
from dormouse.model.errors import InputError
from dormouse.model.ids import short
from dormouse.model.journal import BREACHES, Event, Origin, Trigger
from dormouse.model.memory import EPISODES, LIVE, Kind, Memory, State
from dormouse.model.paths import is_absolute
from dormouse.model.plain import Plain
from dormouse.recall.breaches import broken
from dormouse.workspace import Workspace

MOST_CALLS = 5000  # The latest, among which past breaches are sought.
_ANYWHERE = Memory("", None, Kind.RULE, "", Origin.USER, (), 0)


def set_checks(space: Workspace, id: str, checks: Iterable[str], *, blocks: bool) -> Memory:
    """These become all of its checks. With none, and not `blocks`, it neither stops nor reminds.

    They confirm a candidate. Checks that its words give follow its words, and any others stay when it is reworded.
    """
    memory, texts = find_memory(space, id), tuple(dict.fromkeys(str(typed_check(space, each)) for each in checks))
    if blocks and not texts:
        raise InputError("A guard needs a check, such as `command:npm`.")
    if memory.state not in (*LIVE, State.CANDIDATE):
        raise InputError(f"Memory {short(memory.id)} is {memory.state}, so a guard on it would never act.")
    if memory.kind in EPISODES:
        raise InputError(f"Memory {short(memory.id)} tells of one session, so it can have no check.")
    is_derived = memory.gives_checks and texts == tuple(map(str, derived_for(space, id).checks)) != ()
    meaning = space.meaning() if memory.state is State.CANDIDATE else None
    with open_batch(space.store, USER) as batch:
        memory = find_memory(space, id)
        cues = replace(memory.cues, checks=texts, checks_from=() if is_derived else (Origin.USER.value,))
        memory = replace(memory, cues=cues, guards=texts if blocks else ())
        if memory.state is State.CANDIDATE:
            return promote(batch, meaning, space.project, replace(memory, confidence=1.0), "confirmed by the user")
        return batch.put(memory, "guarded" if blocks else "given checks" if texts else "its checks were removed")


def lift_guard(space: Workspace, id: str) -> Memory:
    """Its checks go on reminding."""
    with open_batch(space.store, USER) as batch:
        return batch.put(replace(find_memory(space, id), guards=()), "guard lifted")


def derived_for(space: Workspace, id: str) -> Derivation:
    """The `checks` that its words give now, or else the `reason` for none, which can follow "because"."""
    memory = find_memory(space, id)
    return derived(space.store, memory, inventory_of(space.place.root if memory.project else ""))


def checks_meant(space: Workspace, id: str, *, blocks: bool) -> list[str]:
    """For a user who names none: those that only remind so far, if they are to block, or else those of its words."""
    memory = find_memory(space, id)
    if blocks and memory.cues.checks not in ((), memory.guards):
        return list(memory.cues.checks)
    if not (found := derived_for(space, id)).checks:
        raise InputError(
            f"No check can be taken from that memory, because {found.reason}. Give one, as in "
            f"`dormouse guard {short(memory.id)} --command npm`, `--path gen/` or `--call console.log`."
        )
    return list(map(str, found.checks))


def typed_check(space: Workspace, text: str) -> RuleCheck:
    """A path that starts at the working folder, or at the disk's root, is kept as the project knows it."""
    form, colon, subject = text.strip().partition(":")
    path, semicolon, limits = subject.strip().partition(";")
    if form in (*PATH_FORMS, CheckForm.UPDATE) and (is_absolute(path) or path.startswith(("./", "../"))):
        text = form + colon + relative(path, space.folder, space.place) + semicolon + limits
    return checked_check(text)


def idle_checks(space: Workspace, memories: Iterable[Memory]) -> Iterator[tuple[Memory, str, str]]:
    """Each check of theirs that names nothing real here, and why."""
    inventory = inventory_of(space.place.root)
    for memory in memories:
        for text in memory.guards or memory.cues.checks:
            if why := why_meaningless(text, inventory, memory.text):
                yield memory, text, why


def past_breaches(space: Workspace, checks: Iterable[str], limit: int, *, id: str | None = None) -> list[Plain]:
    """The project's recorded calls that break these checks, newest first. With an `id`, within that memory's scope."""
    rule = (find_memory(space, id) if id else _ANYWHERE, [str(typed_check(space, each)) for each in checks])
    calls = space.store.journal.latest_calls(space.project, MOST_CALLS)
    return list(islice(_breaches_among(space, rule, calls), limit))


def session_breaches(space: Workspace, session: str) -> list[Plain]:
    """By the store's id of a session, oldest first. `complied` is None until a sleep has seen what followed."""
    showings = [each for each in space.store.showings.of_session(session) if each.trigger in BREACHES]
    memories = space.store.memories.with_ids(each.memory for each in showings)
    return [
        {
            "time": iso(each.at),
            "at": each.at,
            "memory": each.memory,
            "text": memories[each.memory].text if each.memory in memories else None,
            "stopped": each.trigger is Trigger.GUARD,
            "complied": None if each.outcome is None else each.outcome > 0.5,
        }
        for each in showings
    ]


def _breaches_among(space: Workspace, rule: tuple[Memory, list[str]], calls: list[Event]) -> Iterator[Plain]:
    sessions = space.store.sessions.get(list({event.session for event in calls}))

    def action(event: Event) -> Action:
        return recorded_action(event, sessions[event.session].place.root)

    def before(event: Event) -> list[Action]:
        return [action(e) for e in reversed(calls) if e.session == event.session and e.at < event.at and has_acted(e)]

    for event in calls:
        session = sessions[event.session]
        around = Circumstances(session.place, earlier=partial(before, event), home=space.home, at=event.at)
        for _, breach in broken([rule], action(event), around)[:1]:
            yield {
                "id": event.id,
                "time": iso(event.at),
                "session": event.session,
                "agent": session.agent,
                "check": str(breach.check),
                "target": event.target,
                "evidence": breach.evidence,
            }
