"""What a shell command line really runs: `echo npm` runs no npm, and `cd web && sudo npm i` does."""

import os
import posixpath

from dormouse.lean.caches import cache, lru_cache
from dormouse.lean.hints import TYPE_CHECKING, Iterator
from dormouse.lean.patterns import pattern
from dormouse.lean.records import frozen, replace
from dormouse.model.paths import is_absolute

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_LONGEST_LINE = 100_000
_SHELLS = frozenset({"sh", "bash", "zsh", "dash"})
# Programs that run the rest of their arguments, each with its options that take a value.
_WRAPPERS = {
    "sudo": ("-u", "-g"),
    "doas": ("-u",),
    "env": ("-u", "-C"),
    "nice": ("-n",),
    "timeout": ("-s", "-k"),
    "xargs": ("-I", "-n", "-P", "-d", "-L"),
    "watch": ("-n",),
    **dict.fromkeys(("time", "nohup", "exec", "command", "stdbuf", "corepack"), ()),
}
# A tool that one of these starts counts as run too: `npx jest`, `python -m pip`, `bundle exec rake`.
_RUNNERS = frozenset({"npx", "bunx", "uvx", "pipx"})
_RUN_WORDS = frozenset({"exec", "run", "dlx"})
_LOOKING = frozenset(
    """ls cat head tail less more wc find fd grep egrep rg ag tree stat file du df pwd which type echo printf cd pushd
    popd true test [ sleep date sort uniq cut tr awk jq yq diff ps lsof whoami printenv realpath dirname basename
    nl tac od xxd base64 column comm
    """.split()  # noqa: SIM905
)
_LOOKING_WORDS = frozenset(
    """status log logs diff show blame grep ls ls-files list ps get describe view info help version rev-parse --help
    --version""".split()  # noqa: SIM905
)
_MOST_STEPS = 100
_COMMANDS, _SUBSTITUTIONS = ("command", "declaration_command"), ("command_substitution", "process_substitution")
_JOINTS = ("&&", "||", "|", "|&", "&")
_BRANCHES = ("if_statement", "for_statement", "while_statement", "case_statement", "function_definition")
_NODE_INSTALLERS = frozenset({"npm", "pnpm", "bun"})
_CHANGE_EACH = frozenset({"tee", "rm", "rmdir", "unlink", "mv", "truncate", "touch", "remove-item"})
_CHANGE_FIRST = frozenset({"set-content", "add-content", "out-file"})
_CHANGE_LAST = frozenset({"cp", "ln", "rsync"})
_READ_EACH = frozenset(
    """cat bat head tail less more nl tac od xxd hexdump strings base64 sort uniq cut diff source .
    get-content""".split()  # noqa: SIM905
)
_READ_AFTER_SCRIPT = frozenset({"grep", "egrep", "rg", "ag", "sed", "awk", "jq", "yq"})
_SEARCH_OPTIONS = ("-A", "-B", "-C", "-m", "-g", "-t", "--glob", "--type", "--include", "--exclude", "--exclude-dir")
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_WINDOWS_PATH = pattern(r"""[\w.~:*$-][\w.~:*$@/\\-]*|(["'])(?:[A-Za-z]:|\.\.?|~)\\[^"']*\1""")
_ASSIGNMENT = pattern(r"\w+=")
_IN_PLACE = pattern(r"-[Enprsuz0l]*i|--in-place")
_SCRIPT_OPTION, _VALUED_OPTION = pattern(r"-\w*c"), pattern(r"-\w*o")
_LETTERS = pattern(r"-[A-Za-z]{1,4}")
_SUBCOMMAND = pattern(r"[A-Za-z][\w:-]*")


@frozen
class Command:
    """One program with its arguments, quotes removed."""

    path: str
    arguments: tuple[str, ...] = ()
    environment: tuple[str, ...] = ()

    @property
    def program(self) -> str:
        return self.path.rsplit("/", 1)[-1].removesuffix(".exe")

    @property
    def words(self) -> tuple[str, ...]:
        return (self.program, *self.arguments)

    @property
    def operands(self) -> tuple[str, ...]:
        return tuple(word for word in self.arguments if not word.startswith("-"))

    @property
    def head(self) -> str:
        """The program with its subcommands or its script, without the options and files that vary.

        It is a key to match by. It may skip words, so it is never shown as what was run.
        """
        named = [word for word in self.arguments if _SUBCOMMAND.fullmatch(word)][:4]
        if not named and self.arguments and self.program.rstrip("0123456789.") in ("python", "node", "ruby", *_SHELLS):
            named = [word for word in self.arguments[:1] if not word.startswith("-")]
        return " ".join((self.program, *named))

    @property
    def only_looks(self) -> bool:
        if self.program == "sed":
            return not self.edits_in_place
        return self.program in _LOOKING or not _LOOKING_WORDS.isdisjoint(self.arguments[:2])

    @property
    def edits_in_place(self) -> bool:
        is_editor = self.program in ("sed", "perl")
        return is_editor and any(_IN_PLACE.match(word) for word in self.arguments)

    @property
    def is_query(self) -> bool:
        """It only looks, through a tool that can fail for reasons of its own."""
        return self.only_looks and self.program not in (*_LOOKING, "sed", "git")

    @property
    def is_shell(self) -> bool:
        return self.program in _SHELLS

    def runs(self, pattern: str) -> bool:
        """Whether this runs the pattern's first word, with its other words among the arguments."""
        first, *rest = pattern.split() or [""]
        if first.startswith("-"):
            return not self.only_looks and all(_has(self.arguments, word) for word in (first, *rest))
        first = first.rsplit("/", 1)[-1]
        if self.program == "git" and rest and not rest[0].startswith("-") and self._git_verb not in rest:
            return False  # `git stash push` is no `git push`.
        return any(
            words[0].rsplit("/", 1)[-1].removesuffix(".exe") == first
            and all(_has(_spelled_out(first, words[1:]), word) for word in _spelled_out(first, tuple(rest)))
            for words in self.started()
        )

    def mentions(self, phrase: str) -> bool:
        """Looser than `runs`, for reminders: subcommands such as `db push` count without their program."""
        words = tuple(phrase.split())
        if self.runs(phrase):
            return True
        if self.only_looks or (len(words) == 1 and phrase.isalpha()):
            return False
        if self.words[:2] == ("uv", "pip") and words[:1] == ("pip",):
            return False  # It is what people use instead of pip.
        own = self.words
        return any(own[at : at + len(words)] == words for at in range(len(own)))

    @property
    def _git_verb(self) -> str:
        return "".join(_after_options(self.arguments, ("-C", "-c"))[:1])

    def started(self) -> Iterator[tuple[str, ...]]:
        """Its own words, and those of each tool that it starts."""
        yield self.words
        if self.program == "find":
            yield from (self.words[at + 1 :] for at, word in enumerate(self.words[:-1]) if word.startswith("-exec"))
        if self.program in _LOOKING or self.program == "git":
            return
        for at, word in enumerate(self.words[:-1]):
            is_module = word == "-m" and self.program.startswith("python")
            is_launcher = at == 0 and (word in _RUNNERS or word in _SHELLS)
            if (is_module or is_launcher or word in _RUN_WORDS) and (rest := _after_options(self.words[at + 1 :])):
                yield rest


@frozen
class ShellStep:
    """A command of a line in its own right: no filter after a pipe, and no part of a substitution."""

    command: Command
    text: str  # As it was typed, without its redirections.
    sets_status: bool = True  # Whether the line fails if this does. A pipe, a `;` or an `||` after it hides that.
    is_conditional: bool = False  # It stands beside an `||`, or in a loop or a branch.
    filters: tuple[Command, ...] = ()


@frozen
class Invocation:
    """A command where it stands in a line. Its folder and its files are as seen from where the line starts."""

    command: Command
    folder: str = ""
    inputs: tuple[str, ...] = ()  # What `<` names.
    outputs: tuple[str, ...] = ()  # What `>` and `>>` name.
    appends: bool = False
    given: str = ""  # A heredoc.
    wrappers: tuple[str, ...] = ()  # The programs that it is run through, such as `sudo`.

    @property
    def written(self) -> list[str]:
        return [self.path_of(path) for path in (*_changed_by(self.command), *self.outputs)]

    @property
    def read(self) -> list[str]:
        return [self.path_of(path) for path in (*_read_by(self.command), *self.inputs)]

    def path_of(self, word: str) -> str:
        return _within(self.folder, word)


@lru_cache(maxsize=256)
def parse(line: str) -> tuple[Command, ...]:
    """Every command in a line, in order, including those in pipes, substitutions and `sh -c`."""
    return tuple(command for node in _nodes(line, "command") for command in _commands(node))


@lru_cache(maxsize=256)
def steps(line: str) -> tuple[ShellStep, ...]:
    chain = _chain(line)
    found = []
    for at, (node, joint, is_nested) in enumerate(chain):
        before = chain[at - 1][1] if at else ""
        end = next((end for end in range(at, len(chain)) if chain[end][1] != "|"), len(chain) - 1)
        filters = tuple(command for piped, _, _ in chain[at + 1 : end + 1] for command in _commands(piped))
        is_conditional = is_nested or "||" in (before, chain[end][1])
        is_hidden = joint in ("|", "&") or any(later not in ("&&", "|") for _, later, _ in chain[at:-1])
        found += [
            ShellStep(command, _source(node), not (is_hidden or is_conditional), is_conditional, filters)
            for command in (_commands(node) if node.type == "command" else [_declaration(node)])
            if before != "|" or not (command.only_looks or command.program == "tee")
        ]
    return tuple(found)


def hides_status(line: str) -> bool:
    """Whether a step that does something could fail, and the line still exit with 0."""
    return any(not (step.sets_status or step.command.only_looks) for step in steps(line))


def _chain(line: str) -> list[tuple["Node", str, bool]]:
    """Each command, the operator after it, and whether it is in a loop or a branch.

    The grammar hangs a redirection on a whole `a && b`, so the order of the words is a better guide than their tree.
    """
    chain: list[tuple[Node, str, bool]] = []
    inside = nested = 0  # Where the last command or substitution ends, and the last loop or branch.
    for node in _nodes(line, *_COMMANDS, *_SUBSTITUTIONS, *_BRANCHES, *_JOINTS):
        if node.start_byte < inside:
            continue
        if node.type in _BRANCHES:
            nested = max(nested, node.end_byte)
        elif node.type in _JOINTS:
            chain[-1:] = [(last, node.type.replace("|&", "|"), is_nested) for last, _, is_nested in chain[-1:]]
        else:
            inside = node.end_byte
            chain += [(node, ";", node.start_byte < nested)] if node.type in _COMMANDS else []
    return chain[:_MOST_STEPS]


def _declaration(node: "Node") -> Command:
    name, *words = map(_word, node.children)
    return Command(name, tuple(words))


def written_paths(line: str) -> list[str]:
    """The files that a line plainly changes, by redirection or with a file tool, as seen from where it starts."""
    return [path for each in invocations(line) for path in each.written]


@lru_cache(maxsize=256)
def invocations(line: str, folder: str = "") -> tuple[Invocation, ...]:
    """Every command in a line, in order, each with the folder that it runs in and its redirections."""
    found: list[Invocation] = []
    outer: list[tuple[int, str]] = []  # Where each open subshell ends, and the folder to go back to.
    places: dict[int, int] = {}  # Where in `found` the command that starts at each byte is.
    previous = ""
    for node in _nodes(line, "command", "subshell", *_SUBSTITUTIONS, *_REDIRECTS):
        while outer and node.start_byte >= outer[-1][0]:
            folder = outer.pop()[1]
        if node.type in _REDIRECTS:
            if (at := places.get(_redirected(node), -1)) < 0:
                found.append(Invocation(Command(":"), folder))
            found[at] = _with_redirection(found[at], node)
        elif node.type != "command":
            outer.append((node.end_byte, folder))
        else:
            for command in _commands(node, opens_scripts=False):
                script = _script_of(command)
                wrappers = _wrappers(node, command) + (command.program,) * bool(script)
                inner = invocations(script, folder) if script else [Invocation(command, folder)]
                found += [replace(each, wrappers=wrappers + each.wrappers) for each in inner] if wrappers else inner
                if command.program in ("cd", "pushd", "popd"):
                    to = previous if command.program == "popd" or command.arguments == ("-",) else None
                    previous, folder = folder, _within(folder, *command.operands[:1]) if to is None else to
                places[node.start_byte] = len(found) - 1
    return tuple(found)


def _wrappers(node: "Node", command: Command) -> tuple[str, ...]:
    words = (node.child_by_field_name("name"), *node.children_by_field_name("argument"))
    names = (_word(word).rsplit("/", 1)[-1] for word in words[: -len(command.words)] if word)
    return tuple(name for name in names if name in _WRAPPERS)


def _within(folder: str, path: str = "~") -> str:
    """What starts with a variable or a `~` does not depend on the folder."""
    return path if path.startswith(("~", "$")) or is_absolute(path) else posixpath.join(folder, path)


def _redirected(redirection: "Node") -> int:
    """Where the command starts that a redirection belongs to. The grammar hangs it on a whole `a && b`."""
    node = redirection.parent
    while node and node.type in _REDIRECTS:
        node = node.parent
    while node and node.type in ("redirected_statement", "list", "pipeline", "negated_command"):
        node = node.child_by_field_name("body") if node.type == "redirected_statement" else node.named_children[-1]
    return node.start_byte if node and node.type == "command" else -1


def _with_redirection(invocation: Invocation, node: "Node") -> Invocation:
    if node.type != "file_redirect":
        parts = [child for child in node.named_children if child.type == "heredoc_body"]
        return replace(invocation, given=_source(parts[0]) if parts else _word(node.children[-1]))
    paths = tuple(map(_word, node.children_by_field_name("destination")[:1]))
    signs = {child.type for child in node.children}
    if signs & {">", ">>", ">|", "&>", "&>>"}:
        return replace(invocation, outputs=invocation.outputs + paths, appends=invocation.appends or ">>" in signs)
    return replace(invocation, inputs=invocation.inputs + paths) if "<" in signs else invocation


def _changed_by(command: Command) -> tuple[str, ...]:
    named = command.operands
    if command.edits_in_place:
        return tuple(filter(None, named))[1:]  # The first is the script.
    if command.program == "git" and named[:1] in (("rm",), ("mv",)):
        return named[1:]
    if command.program == "dd":
        return tuple(word[3:] for word in named if word.startswith("of="))
    program = command.program.lower()
    if program in _CHANGE_FIRST:
        return named[:1]
    return named if program in _CHANGE_EACH else named[-1:] if program in _CHANGE_LAST else ()


def _read_by(command: Command) -> tuple[str, ...]:
    program = command.program.lower()
    if program in _READ_AFTER_SCRIPT:
        words = command.arguments
        return tuple(
            word
            for before, word in zip(("", *words), words, strict=False)
            if not (word.startswith("-") or before in _SEARCH_OPTIONS)
        )[1:]
    return command.operands if program in _READ_EACH else command.operands[:-1] if program in ("cp", "scp") else ()


def _commands(node: "Node", opens_scripts: bool = True) -> list[Command]:
    name = node.child_by_field_name("name")
    words = [_word(child) for child in (name, *node.children_by_field_name("argument")) if child]
    assigned = [_word(child) for child in node.children if child.type == "variable_assignment"]
    commands = _unwrap(tuple(words), tuple(assigned))
    return list(parse(script)) if opens_scripts and commands and (script := _script_of(commands[0])) else commands


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _nodes(line: str, *kinds: str) -> Iterator["Node"]:
    from tree_sitter import Parser

    stack = [Parser(_bash()).parse(line[:_LONGEST_LINE].encode("utf-8", "replace")).root_node]
    while stack:
        node = stack.pop()
        if node.type in kinds:
            yield node
        stack += reversed(node.children)


def _source(node: "Node") -> str:
    return (node.text or b"").decode("utf-8", "replace")


def _word(node: "Node") -> str:
    text = _source(node)
    if len(text) > 2000 or not any(mark in text for mark in "'\"\\"):
        return text
    import shlex

    if os.name == "nt" and _WINDOWS_PATH.fullmatch(text):
        text = text.replace("\\", "/")  # The line may be PowerShell's, to which a backslash escapes nothing.
    try:
        return " ".join(shlex.split(text))
    except ValueError:
        return text


def _unwrap(words: tuple[str, ...], environment: tuple[str, ...]) -> list[Command]:
    while words and (wrapper := words[0].rsplit("/", 1)[-1]) in _WRAPPERS and words[:2] != ("command", "-v"):
        words = _after_options(words[1:], _WRAPPERS[wrapper])[wrapper == "timeout" :]
        while words and _ASSIGNMENT.match(words[0]):
            environment, words = (*environment, words[0]), words[1:]
    return [Command(words[0], words[1:], environment)] if words else []


def _script_of(command: Command) -> str:
    """The line that it has a shell run."""
    if command.program == "eval" and len(command.words) < 100:
        return " ".join(command.arguments)
    if command.program.lower() in ("pwsh", "powershell", "cmd"):
        starts = (at for at, word in enumerate(command.arguments, 1) if word.lower() in ("-c", "-command", "/c"))
        return " ".join(command.arguments[next(starts, len(command.arguments)) :][:100])
    return _inline_script(command.arguments) if command.is_shell else ""


def _inline_script(arguments: tuple[str, ...]) -> str:
    """What follows a shell's `-c`, which other options may precede."""
    for before, word, following in zip(("", *arguments), arguments, arguments[1:], strict=False):
        if _SCRIPT_OPTION.fullmatch(word):
            return following
        if not word.startswith("-") and not _VALUED_OPTION.fullmatch(before):
            break
    return ""


def _spelled_out(program: str, arguments: tuple[str, ...]) -> tuple[str, ...]:
    return ("install", *arguments[1:]) if program in _NODE_INSTALLERS and arguments[:1] == ("i",) else arguments


def _after_options(words: tuple[str, ...], valued: tuple[str, ...] = ()) -> tuple[str, ...]:
    while words and words[0].startswith("-"):
        words = words[2 if words[0] in valued else 1 :]
    return words


def _has(arguments: tuple[str, ...], word: str) -> bool:
    if any(argument == word or argument.startswith(f"{word}=") for argument in arguments):
        return True
    letters = "f" if word == "--force" else word[1:] if len(word) <= 4 and _LETTERS.fullmatch(word) else ""
    given = "".join(argument[1:] for argument in arguments if _LETTERS.fullmatch(argument))
    return bool(letters) and set(letters) <= set(given)
