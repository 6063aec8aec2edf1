"""Commands that say how things stand, and repair them."""

import sys
from dataclasses import asdict

import click

from dormouse.cli import terminal
from dormouse.cli.terminal import counted, json_option, print_json, tally, unopened_workspace, workspace
from dormouse.doctor import overview, recovery, repair
from dormouse.doctor.checks import FAILED, OK, WARNING, Check, examine
from dormouse.model.plain import Plain

_COLOURS = {OK: "green", WARNING: "yellow", FAILED: "red"}
_MODEL = {"ready": "keywords and meaning", "missing": "keywords only, until the model is ready", "off": "keywords only"}


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show what is stored for this project, and what is running."""
    found = overview.status(workspace())
    if as_json:
        return print_json(found)
    done = found["embedded"] * 100 // max(found["embedded"] + found["unembedded"], 1)
    waiting = {
        f"{counted(found['unslept_sessions'], 'session')} to learn from": found["unslept_sessions"],
        f"{counted(found['unembedded'], 'text')} to embed ({done}% done)": found["unembedded"]
        and found["model"] == "ready",
        f"{counted(found['unindexed_files'], 'file')} to index": found["unindexed_files"],
        "history to import": (past := found["history"]) and not past["files"],
    }
    terminal.fields(
        {
            "project": found["project"],
            "home": f"{found['home']} ({found['store_bytes'] / 1e6:.1f} MB)",
            "capture": "on" if found["capture"] else "paused",
            "injection": "on" if found["inject"] else "paused",
            "search": _MODEL[found["model"]],
            **({} if found["model"] == "off" else {"model": found["model_name"]}),
            "worker": f"running, as process {found['worker']}" if found["worker"] else "not running",
            "sessions": f"{found['sessions']:,}",
            "events": f"{sum(found['events'].values()):,}",
            "memories": tally(found["memories"]),
            "candidates": f"{found['candidates']:,}" + "; see `dormouse review`" * bool(found["candidates"]),
            **({"history": _history(past)} if past and past["files"] else {}),
            "waiting": ", ".join(work for work in waiting if waiting[work]) or "nothing",
        }
    )
    for words in found["warnings"]:
        click.secho(f"\n{terminal.hanging(words, 0)}", fg="yellow")


def _history(past: Plain) -> str:
    size = f"{past['bytes_read'] / 1e6:,.1f} of {past['bytes'] / 1e6:,.1f} MB"
    files, sessions = counted(past["files"], "file"), counted(past["sessions"], "session")
    return f"read {past['files_read']:,} of {files} ({size}); learned from {past['sessions_learned']:,} of {sessions}"


@click.command()
@json_option
def stats(as_json: bool) -> None:
    """Show what was recalled, what helped and what it cost."""
    found = overview.stats(workspace())
    if as_json:
        return print_json(found)
    tasks = "{tasks:,}, which reported {task_tokens:,} tokens and {task_tool_calls:,} tool calls".format(**found)
    breaches = "{reminded:,} reminded, {stopped:,} stopped; then {complied:,} complied, {did_not_comply:,} did not"
    terminal.fields(
        {
            "sessions": f"{found['sessions']:,}",
            "recalled": tally(found["recalled"]),
            "tokens injected": f"about {found['tokens_injected']:,}",
            "helped": f"{found['helped']:,}",
            "did not help": f"{found['did_not_help']:,}",
            "breaches": breaches.format(**found["breaches"]) if any(found["breaches"].values()) else "none",
            "repeated corrections": f"{found['repeated_corrections']:,}",
            **({"tasks": tasks} if found["tasks"] else {}),
        }
    )
    for title, name in (("Most recalled", "most_recalled"), ("Most helpful", "most_helpful")):
        if found[name]:
            terminal.heading(f"\n{title}")
        for memory in found[name]:
            terminal.row(memory["id"], counted(memory["times"], "time"), memory["text"], most_lines=2)


@click.command()
@click.option("--fix", is_flag=True, help="First bring back a lost or damaged store, and rebuild all that is derived.")
@click.option("--afresh", is_flag=True, help="You meant to delete the store. Stop saying that it is missing.")
@json_option
def doctor(fix: bool, afresh: bool, as_json: bool) -> None:
    """Check every part, with a real round trip through the hook."""
    if fix and afresh:
        raise click.UsageError("Give --fix or --afresh, not the two.")
    space = unopened_workspace()
    checks = [Check("fix", OK, done) for done in repair.mend(space)] if fix else []
    checks += [Check("afresh", OK, recovery.start_afresh(space))] if afresh else []
    if fix:
        terminal.fetch_model(space)
    checks += examine(space)
    if as_json:
        print_json([asdict(check) for check in checks])
    for check in [] if as_json else checks:
        mark = click.style(f"{check.status:7}", fg=_COLOURS[check.status])
        click.echo(f"{mark}  {check.name:10}  {terminal.hanging(check.detail, 21)}")
    if any(check.status == FAILED for check in checks):
        sys.exit(1)
