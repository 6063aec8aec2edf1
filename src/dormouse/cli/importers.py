"""The command that imports."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from dormouse.cli import terminal
from dormouse.cli.terminal import counted, json_option, print_json, warn, workspace
from dormouse.importers import sources
from dormouse.resources import workers


@click.command("import")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("--git", is_flag=True, help="Read this project's commit messages.")
@json_option
def import_files(paths: tuple[Path, ...], git: bool, as_json: bool) -> None:
    """Import transcripts, rules, calendars, other tools' memories or an export.

    PATHS are files or folders, and each file's format is detected. Importing again adds only what is new.
    """
    if not paths and not git:
        raise click.UsageError("Name a file or folder to import, or pass --git.")
    space, files = workspace(), sources.find_files(paths)
    if paths and not files:
        folders = ", ".join(str(path.absolute()) for path in paths)
        raise click.ClickException(
            f"There is no .jsonl file, or other that can be imported, in {folders}. "
            "The logs of aider and SpecStory must be named: `.aider.chat.history.md`, or `.specstory`."
        )
    size, is_hidden = sum(file.stat().st_size for file in files), not sys.stderr.isatty() or not files
    with click.progressbar(length=size, label="Importing", file=sys.stderr, hidden=is_hidden) as bar:
        step = sources.new_import(space)
        report = sources.import_files(space, files, git=git, progress=bar.update, step=step)
    if report.events:
        workers.wake(space.home, space.settings)
    for problem in (*report.problems, *report.refused, *report.left_out):
        warn(problem)
    for name, count in report.elsewhere.items():
        warn(f"Left out {counted(count, 'note')} of the project {name!r}. Import the file again from its folder.")
    for project, folder in report.unplaced.items():
        warn(
            f"{folder} is gone, and nothing ties it to a repository here, so its sessions are in the project "
            f"{project[:8]}. To add them to a repository, run `dormouse projects merge {project[:8]}` there."
        )
    id = sources.name_of(space, step)
    print_json(asdict(report) | {"id": id}) if as_json else click.echo("\n".join((_summary(report), *report.merged)))
    terminal.way_back(None if as_json else id)
    if report.refused and (not report.files or any(path.is_file() for path in paths)):
        sys.exit(1)


def _summary(report: sources.ImportReport) -> str:
    parts = {
        f"{report.memories:,} became {'a memory' if report.memories == 1 else 'memories'}": report.memories,
        f"{counted(report.records, 'calendar entry', 'calendar entries')} added, changed or removed": report.records,
        f"{report.known:,} known already": report.known,
        f"{counted(report.bad_lines, 'bad line')} skipped": report.bad_lines,
        f"{report.paused:,} left out because capture is or was paused": report.paused,
    }
    source = f" from {counted(report.files, 'file')}" if report.files else ""
    return "; ".join((f"Imported {counted(report.events, 'event')}{source}", *(p for p in parts if parts[p]))) + "."
