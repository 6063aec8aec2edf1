"""The MCP tools. Each imports its code when it is called, since a server that asks the worker only describes them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from dormouse.git.places import is_no_project
from dormouse.model.errors import InputError
from dormouse.model.memory import EPISODES, LIVE, Kind
from dormouse.model.plain import Plain
from dormouse.model.revisions import MemoryRevision
from dormouse.workspace import Workspace

# An argument's dict holds what pydantic's `Field` takes. The worker, which runs the tools, has no room for pydantic.
Id = Annotated[str, {"description": "An id from a note or a search result; its first 8 characters are enough."}]
Turn = Callable[[bool], AbstractContextManager[Workspace]]  # It is told whether the tool writes.
_NO_PROJECT = """Dormouse has no project here, so nothing was read or stored. Its server was started in {}, and the \
client named no folder. Tell the user to open a project's folder, or to add `--project PATH` to the `dormouse mcp` \
command in this client's settings. `search` and `show` work meanwhile with `all_projects`."""
_MOST_LINKS = 40
_MOST_RECORDS = 50
_LISTED, _REVIEWED = 60, 20
_SEARCH_TOKENS, _TOKENS_A_HIT = 355, 44


@dataclass(frozen=True)
class ToolReply:
    text: str  # For a model.
    data: Plain | None = None  # For a program. With none, the call failed, and the text says why.


class Tools:
    """Each public method is a tool, and its docstring is what the agent reads."""

    def __init__(self, turn: Turn, *, is_chosen: bool = False) -> None:
        self._open = turn
        self._is_chosen = is_chosen  # The user named the project, so it may be any folder.

    def search(
        self,
        query: str,
        limit: Annotated[int, {"ge": 1, "le": 50}] = 8,
        kind: str | list[str] | None = None,
        agent: str | None = None,
        file: str | None = None,
        branch: str | None = None,
        since: str | None = None,
        until: str | None = None,
        all_projects: bool = False,
        tokens: int | None = None,
    ) -> ToolReply:
        """Search this project's memories and past sessions, by meaning and by keyword. Ask in plain words, or give
        an error message, a command or a name. Long results are cut to the part that matches; `show` gives one whole.
        Optional filters: `kind` (memory, event, fix, decision, error, command_run...), `agent`, `file`
        or folder, `branch`, and `since` or `until` (2026-03-14, yesterday, 3d, last week). `tokens` caps the reply's
        size."""
        from dormouse.memories.views import terse_view
        from dormouse.search import results
        from dormouse.search.filters import Wanted
        from dormouse.steering.chat import questions_behind

        wanted = Wanted(
            kind=kind, agent=agent, file=file, branch=branch, since=since, until=until, all_projects=all_projects
        )
        budget = max(_SEARCH_TOKENS, _TOKENS_A_HIT * limit) if tokens is None else tokens
        with self._turn(needs_project=not all_projects) as space:
            unless = questions_behind(space, query)
            hits = results.search(space, query, limit, tokens=budget, form="terse", unless=unless, **wanted)
        return _result({"hits": list(map(terse_view, hits))}, "\n".join(map(results.terse_line, hits)) or "No hits.")

    def show(self, id: Id, around: Annotated[int, {"ge": 0, "le": 20}] = 0, all_projects: bool = False) -> ToolReply:
        """One memory with its evidence and history, or one event in full. Use it to check where a note came from.
        `around` adds a timeline of that many events before and after it. Another project's hit needs `all_projects`."""
        from dormouse.mcp import texts
        from dormouse.memories import lookup
        from dormouse.memories.views import moment_view
        from dormouse.search import results

        with self._turn(needs_project=not all_projects) as space:
            shown = lookup.show(space, id, all_projects=all_projects)
            if around:
                events = results.timeline(space, id, around, all_projects=all_projects)
                shown["timeline"] = list(map(moment_view, events))
            return _result(shown, texts.shown(shown))

    def brief(self) -> ToolReply:
        """The user's standing rules, unfinished work and key facts. Call it if the session began with no briefing."""
        from dormouse.recall.preview import briefing_for

        with self._turn() as space:
            briefing = briefing_for(space)
        return _result(briefing, briefing["text"] or "Nothing is known yet.")

    def file_history(self, path: str) -> ToolReply:
        """The sessions and commits that changed a file or symbol, why, and the memories about it, across renames."""
        from dormouse.history import timeline

        with self._turn() as space:
            return _result(timeline.file_history(space, path))

    def graph(self, name: str, to: str | None = None, depth: Annotated[int, {"ge": 1, "le": 3}] = 1) -> ToolReply:
        """What a person, tool, project, file or symbol is linked to (owns, uses, depends, defines...), and the
        memories about it. With `to`, the shortest paths between the two. Use it to see what imports a file."""
        from dormouse.graph import neighbourhoods

        with self._turn() as space:
            found = neighbourhoods.explore(space, name, to=to, depth=depth, limit=_MOST_LINKS)
        return _result(neighbourhoods.terse(found))

    def stats(self) -> ToolReply:
        """Counts for this project: memories by kind, what was recalled, what helped, and the tokens injected."""
        from dormouse.doctor import overview

        with self._turn() as space:
            return _result(overview.stats(space))

    def ask(
        self, question: str = "", kind: str | None = None, since: str | None = None, until: str | None = None
    ) -> ToolReply:
        """Answer a question, with sources. About the project: which symbols and pages deal with something, why it was
        chosen, what was done, what is unfinished. About the user: profile, calendar, tasks, people, similar past cases.
        With no question, list records by `kind` and by `since` and `until` (2026-03-14, yesterday, last week)."""
        from dormouse.ask import answers
        from dormouse.mcp import texts
        from dormouse.memories.views import record_view
        from dormouse.records import entries

        with self._turn() as space:
            if question.strip():
                answer = asdict(answers.ask(space, question))
                return _result(answer, texts.answered(answer))
            found = entries.query(space, kind, since=since, until=until, limit=_MOST_RECORDS)
            return _result({"records": [asdict(record_view(each)) for each in found]}, None if found else "No records.")

    def memories(self, waiting: bool = False, skip: Annotated[int, {"ge": 0}] = 0) -> ToolReply:
        """List the memories in use, with their ids. With `waiting`, those that await the user's review instead, best
        first, each with the exchange that it came from. `skip` goes on past that many."""
        from dormouse.mcp import texts
        from dormouse.memories import lookup
        from dormouse.review import inbox

        with self._turn() as space:
            kinds = [kind for kind in Kind if kind not in EPISODES]
            found = inbox.waiting(space) if waiting else space.store.memories.of_project(space.project, LIVE, kinds)
            page = found[skip : skip + (_REVIEWED if waiting else _LISTED)]
            views, more = lookup.viewed(space, page), max(len(found) - skip - len(page), 0)
            lines = (
                [texts.inbox_item(inbox.item_for(space, each)) for each in page]
                if waiting
                else map(texts.memory_line, views)
            )
        text = "\n".join([*lines, *[f"There are {more:,} more."] * bool(more)])
        return _result(
            {"memories": views, "more": more}, text or ("Nothing is waiting." if waiting else "There are none.")
        )

    def recap(self, since: str = "today", until: str | None = None) -> ToolReply:
        """What was done in this project by any agent, with its commits and what is still open. `since` and `until`
        take 2026-03-14, yesterday, 7d, this week and the like."""
        from dormouse.mcp import texts
        from dormouse.recap import days

        with self._turn() as space:
            found = days.recap_of(space, since, until)
        return _result(asdict(found), texts.lines_of(found.text) or "No work was recorded in that time.")

    def record(
        self,
        kind: Literal["task", "suggestion", "outcome", "signal", "calendar", "brief", "diary"] | None = None,
        text: str | None = None,
        fields: dict[str, str | float] | None = None,
        at: str | None = None,
        until: str | None = None,
        id: str | None = None,
    ) -> ToolReply:
        """Keep a dated fact, or with `id` change one. Fields: a task's due, priority (low, normal, high, urgent) and
        status (open, doing, done, cancelled); a suggestion's status (open, accepted, dismissed) and reason; an
        outcome's result (success, partial, failure) and about; a signal's value and unit, with its name as `text`; a
        calendar entry's location."""
        from dormouse.memories.views import record_view
        from dormouse.records import entries

        with self._turn(writes=True) as space:
            if id:
                return _result(asdict(record_view(entries.update(space, id, text, fields or {}, by_agent=True))))
            added = entries.add(space, kind or "", text or "", fields or {}, at=at, until=until, by_agent=True)
            return _result(asdict(record_view(added)))

    def remember(
        self,
        text: str,
        kind: Literal["insight", "correction", "user"] = "insight",
        task: str | None = None,
        only_for: str | None = None,
        check: str | None = None,
    ) -> ToolReply:
        """Report one lasting thing for later sessions, in a sentence that stands alone. `kind` is "insight" for what
        you found out, "correction" for what failed and what worked instead, or "user" for what the user taught you,
        close to their words. Not for progress, or for what the code plainly shows. `task` is an id from `start_task`.
        `only_for` names the one host or subagent that it concerns, such as codex or reviewer. For a user's rule (or
        its id as `text`), `check` says what breaks it, so that you are reminded then: `command:git push; to:main`,
        `path:gen/`, `read:.env`, `call:print; except:tests`, `import:`, `type:`, or an owed `run:make lint`."""
        from dormouse import tasks
        from dormouse.mcp import texts
        from dormouse.memories.views import checks_of, note

        with self._turn(writes=True) as space:
            memory = tasks.report(space, text, kind, task, [only_for] if only_for else [], check)
        kept, checks = asdict(note(memory)), checks_of(memory) if check else []
        return _result(kept, texts.lines_of("\n".join([texts.memory_line(kept), *map(str, checks)])))

    def start_task(self, description: str) -> ToolReply:
        """Begin a piece of work, and get the memories that bear on it and an id for `end_task`."""
        from dormouse import tasks
        from dormouse.mcp import texts

        with self._turn(writes=True) as space:
            task = asdict(tasks.start_task(space, description))
        return _result(task, texts.outlined({"task": task["id"], "memories": task["memories"]}))

    def end_task(
        self, task: str, ratings: dict[str, int] | None = None, tokens: int | None = None, tool_calls: int | None = None
    ) -> ToolReply:
        """Finish a task, and rate the memories that you were given, by id: 0 misleading, 1 irrelevant, 2 useful,
        3 made the difference. Ratings decide what is recalled next time. Give tokens and tool calls only if known."""
        from dormouse import tasks

        with self._turn(writes=True) as space:
            tasks.end_task(space, task, ratings or {}, tokens, tool_calls)
        return _result({"ended": task})

    def contradict(self, id: Id, replacement: str | None = None) -> ToolReply:
        """Say that a memory is wrong or outdated, and give what is true instead if you know. A memory in the user's
        own words is flagged for their review, not removed. When it is the user who says so, call `revise`."""
        from dormouse import tasks
        from dormouse.memories import lookup
        from dormouse.memories.views import note

        with self._turn(writes=True) as space:
            new = tasks.contradict(space, id, replacement)
            state = lookup.find_memory(space, id).state.value
        return _result({"state": state, "replacement": new and asdict(note(new))})

    def revise(self, changes: list[MemoryRevision]) -> ToolReply:
        """Change memories at the user's word, as when they say "forget that rule", "that is wrong" or "that goes for
        all my projects". `memory` is an id, or the memory's words as you were told them. `retire` ends it; `reword`
        gives it the new `text`; `rescope` takes a `scope` (user is all projects) or a `folder`; `keep` confirms one
        that awaits review, with a better `text` if need be. It acts only if the user's own words in this session ask
        for the change, or agree to your last answer, where you listed it with its id and wording."""
        from dormouse.mcp import texts
        from dormouse.memories import lookup
        from dormouse.steering.revisions import revise

        with self._turn(writes=True) as space:
            revised = revise(space, changes)
            views = lookup.viewed(space, (each.memory for each in revised if each.memory))
        if not views:
            return ToolReply(texts.revised(revised, views))
        refusals = [{"memory": each.revision.memory, "reason": each.refusal} for each in revised if each.refusal]
        return _result({"memories": views, "refused": refusals}, texts.revised(revised, views))

    @contextmanager
    def _turn(self, *, writes: bool = False, needs_project: bool = True) -> Iterator[Workspace]:
        with self._open(writes) as space:
            if needs_project and space.is_local and not self._is_chosen and is_no_project(space.folder):
                raise InputError(_NO_PROJECT.format(space.folder))
            yield space


def _result(data: Plain, text: str | None = None) -> ToolReply:
    from dormouse.mcp import texts

    return ToolReply(texts.outlined(data) if text is None else text, data)
