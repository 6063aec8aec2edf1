"""Which checkout holds a folder. Hooks ask this, so it reads git's files and never runs git."""

import os

from dormouse.lean.patterns import pattern
from dormouse.model.journal import Place
from dormouse.model.marks import folder_mark
from dormouse.model.paths import is_on_network, whole_path

# Outside git, the nearest folder with one of these is the project.
_MARKERS = (".hg", ".jj", ".svn", "pyproject.toml", "package.json", "Cargo.toml", "go.mod", "pom.xml", "CLAUDE.md")
_BRANCHES, _ORIGIN = "refs/heads/", "refs/remotes/origin/"
_TRUNKS = ("main", "master", "trunk")
_IN_REFTABLE = "ref: refs/heads/.invalid"  # All that the file `HEAD` then holds.
_REMOTE = pattern(r'(?im)^\s*\[remote "([^"\n]*)"\][^\[]*?^\s*url\s*=\s*"?([^"\n]+?)"?\s*$')
_URL = pattern(r"(?:\w[\w+.-]*://(\[[^/]+\]|[^/:]+)(?::\d*)?/|(?:[^@/]+@)?([^/:]{2,}):(?!//))([^?#]*).*")
# A transport helper's prefix, and credentials, in which a careless password may hold a slash.
_NOT_ADDRESS = pattern(r"^\w+::|(?<=://)(?:[^/:\[]*:(?!\d+/).*@|[^/]*@)")


def locate(folder: str) -> Place:
    start = os.path.realpath(folder)
    parents = _parents(start)
    for root in parents:
        if git := _git_folder(root):
            return _checkout(root, git)
    root = next((at for at in parents if any(os.path.exists(os.path.join(at, name)) for name in _MARKERS)), start)
    return Place(root, root)


def checkout_at(folder: str) -> Place | None:
    """The repository whose very root this is, bare or not."""
    is_bare = os.path.isfile(os.path.join(folder, "HEAD")) and os.path.isdir(os.path.join(folder, "objects"))
    git = _git_folder(folder) or (folder if is_bare else None)
    return _checkout(folder, git) if git and os.path.isabs(folder) else None


def common_folder_of(place: Place) -> str | None:
    """Where git keeps what all of a repository's worktrees share."""
    git = _git_folder(place.root)
    return git and _common_folder(git)


def as_it_is(place: Place) -> Place | None:
    """A checkout with the remote that it has now. None if it is no longer where it was."""
    now = checkout_at(place.root) or checkout_at(place.main)
    return now if now and now.birthmark == place.birthmark else None


def is_inside(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def is_no_project(folder: str) -> bool:
    """The user's home and the folders above it, where a program stands when nothing told it where to be."""
    real = os.path.realpath(folder)
    return os.path.dirname(real) == real or is_inside(os.path.realpath(os.path.expanduser("~")), real)


def address(url: str) -> str:
    """`host/owner/name`, without credentials. Empty for a path."""
    match = _URL.fullmatch(_NOT_ADDRESS.sub("", url))
    return f"{match[1] or match[2]}/{match[3].strip('/')}".lower().removesuffix(".git") if match else ""


def cloned_from(place: Place) -> str:
    """The address that git's log of `HEAD` begins with, for as long as git keeps that."""
    git = _git_folder(place.main) or place.main
    if _read(git, "HEAD") == _IN_REFTABLE:
        from dormouse.git.reftable import Reftable

        return address(Reftable(git).cloned_from())
    return address(_read(git, "logs", "HEAD").partition("\n")[0].partition("\tclone: from ")[2])


def worktrees(place: Place) -> list[str]:
    """The roots that git has on record. One that was deleted stays until git prunes it."""
    folder = os.path.join(_git_folder(place.main) or place.main, "worktrees")
    records = [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []
    return [os.path.dirname(os.path.normpath(os.path.join(at, git))) for at in records if (git := _read(at, "gitdir"))]


def relative(path: str, cwd: str, place: Place) -> str:
    """A path as the project knows it, so that it is the same in every checkout. One outside stays absolute."""
    if "\0" in path:
        return path
    whole = whole_path(cwd, path)
    root = place.root + os.sep
    inside = whole if whole.startswith(root) or is_on_network(whole, root) else os.path.realpath(whole)
    return inside.removeprefix(root).replace(os.sep, "/") if inside.startswith(root) else whole


def folder_in(place: Place, cwd: str) -> str:
    """A working folder as the project knows it. Empty for the root, and for one outside."""
    known = relative(cwd, place.root, place) if cwd and cwd != place.root else ""
    return "" if os.path.isabs(known) else known


def _parents(start: str) -> list[str]:
    """The folder and those above it, short of the user's home: a dotfiles repository does not own all below it."""
    home = os.path.realpath(os.path.expanduser("~"))
    found = [start]
    while found[-1] != home and (parent := os.path.dirname(found[-1])) not in (found[-1], home):
        found.append(parent)
    return found


def _git_folder(root: str) -> str | None:
    git = os.path.join(root, ".git")
    if (pointer := _read(git)).startswith("gitdir:"):
        git = os.path.join(root, pointer.removeprefix("gitdir:").strip())
    return os.path.realpath(git) if os.path.isfile(os.path.join(git, "HEAD")) else None


def _checkout(root: str, git: str) -> Place:
    common = _common_folder(git)
    head, trunk = _head_and_trunk(git, common)
    main = os.path.dirname(common) if os.path.basename(common) == ".git" else common
    return Place(
        root=root,
        main=root if git == common else main,
        remote=_remote(common),
        birthmark=_birthmark(common),
        branch=head.removeprefix(_BRANCHES) if head.startswith(_BRANCHES) else "",
        trunk=trunk,
    )


def _common_folder(git: str) -> str:
    return os.path.realpath(os.path.join(git, _read(git, "commondir")))


def _remote(common: str, hops: int = 3) -> str:
    """Its `address`. A clone of a local repository takes that one's remote, or its path."""
    remotes = dict(_REMOTE.findall(_read(common, "config")))
    url: str = remotes.get("origin") or next(iter(remotes.values()), "")
    if not (url := _NOT_ADDRESS.sub("", url)):
        return ""
    if found := address(url):
        return found
    source = os.path.realpath(os.path.join(os.path.dirname(common), url.removeprefix("file://")))
    source = source.removesuffix(f"{os.sep}.git")
    git = _git_folder(source)
    return (git and hops and _remote(_common_folder(git), hops - 1)) or source


def _birthmark(common: str) -> str:
    """Git writes `description` once. Its inode alone would not do, since inodes are reused."""
    try:
        born = os.stat(os.path.join(common, "description"))
    except OSError:  # A template of the user's own may lack it.
        return folder_mark(common)
    return f"{born.st_ino}:{born.st_mtime_ns}"


def _head_and_trunk(git: str, common: str) -> tuple[str, str]:
    """The reference that is checked out, and the name of the default branch."""
    if (head := _read(git, "HEAD")) != _IN_REFTABLE:
        return head.removeprefix("ref: "), _trunk(common)
    from dormouse.git.reftable import Reftable

    refs = Reftable(common).lookup(f"{_ORIGIN}HEAD", *(_BRANCHES + name for name in _TRUNKS))
    usual = next((name for name in _TRUNKS if _BRANCHES + name in refs), "")
    default = refs.get(f"{_ORIGIN}HEAD", "").partition(_ORIGIN)[2]
    return Reftable(git).lookup("HEAD").get("HEAD", ""), default or usual


def _trunk(common: str) -> str:
    if default := _read(common, f"{_ORIGIN}HEAD").partition(_ORIGIN)[2]:
        return default
    for name in _TRUNKS:
        if _read(common, "refs/heads", name) or f" refs/heads/{name}\n" in _read(common, "packed-refs") + "\n":
            return name
    return ""


def _read(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), encoding="utf-8", errors="replace") as file:
            return file.read(1 << 20).removeprefix("\ufeff").strip()
    except OSError:
        return ""
