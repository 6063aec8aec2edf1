"""Which checks an action breaks. It runs before every tool call, so nothing is parsed until a check's word is seen."""

from dormouse.checks.actions import Action, FileEdit
from dormouse.checks.check import ANY, CODE_FORMS, OWED_FORMS, PATH_FORMS, CheckForm, RuleCheck
from dormouse.checks.circumstances import Circumstances, covers, is_among, is_in_scope, text_of
from dormouse.checks.deeds import Deed, deeds_of
from dormouse.checks.spellings import git_verb, is_spelling_of, pushed_to
from dormouse.lean.caches import cached_property, lru_cache
from dormouse.lean.hints import TYPE_CHECKING, Iterable
from dormouse.lean.records import frozen
from dormouse.model.paths import is_absolute

if TYPE_CHECKING:
    from dormouse.checks.constructs import Versions

_UNQUOTED = str.maketrans("", "", "'\"\\")
_LONGEST_SHOWN = 160
_MOST_DEEDS = 5000


@frozen
class Breach:
    check: RuleCheck
    evidence: str  # The command, the path or the line of code. It is raw, so redact it before it is stored.
    path: str = ""


def breaches(checks: Iterable[RuleCheck], action: Action, around: Circumstances) -> list[Breach]:
    """At most one for each check."""
    if action == Action():
        return []
    trial = _Trial(action, around)
    return [breach for check in checks if (breach := trial.breach_of(check))]


class _Trial:
    """One action, with what has been worked out about it for earlier checks."""

    def __init__(self, action: Action, around: Circumstances) -> None:
        self._action, self._around = action, around
        self._words = f"{action.line}\n{action.line.translate(_UNQUOTED)}"
        self._known = around.known
        self._versions: dict[FileEdit, Versions] = {}

    @cached_property
    def _deeds(self) -> list[Deed]:
        return list(deeds_of(self._action, self._around))[:_MOST_DEEDS]

    def breach_of(self, check: RuleCheck) -> Breach | None:
        if not self._is_near(check):
            return None
        for at, deed in enumerate(self._deeds):
            evidence, path = self._evidence(check, deed, at)
            if evidence and (not check.branches or is_among(self._branch(deed), check.branches)):
                return Breach(check, " ".join(evidence.split())[:_LONGEST_SHOWN], path)
        return None

    def _is_near(self, check: RuleCheck) -> bool:
        if check.form is CheckForm.COMMAND:
            first = check.subject.split()[0]
            return bool(self._action.line) and (first[0] == "-" or first.rpartition("/")[2][:3] in self._words)
        if check.form in (CheckForm.MESSAGE, CheckForm.STAGE, *OWED_FORMS):
            return "git" in self._words or "gh " in self._words
        return True

    def _evidence(self, check: RuleCheck, deed: Deed, at: int) -> tuple[str, str]:
        if check.form in PATH_FORMS:
            path = next((path for path in self._paths(check.form, deed) if self._is_kept_from(check, path, deed)), "")
            return path, path
        if check.form in CODE_FORMS:
            found = ((self._added(check, edit), self._known(edit.path)) for edit in deed.edits)
            return next((each for each in found if each[0]), ("", ""))
        if deed.command is None:
            return "", ""
        if check.form in OWED_FORMS:
            if deed.command.program not in ("git", "gh"):
                return "", ""
            from dormouse.checks.debts import unpaid

            path = unpaid(check, deed, self._deeds[:at], self._around)
            return path, path
        is_broken = self._is_run(check, deed) if check.form is CheckForm.COMMAND else self._is_said(check, deed)
        return " ".join(deed.command.words) if is_broken else "", ""

    def _branch(self, deed: Deed) -> str:
        return self._around.branch_in(deed.folder) if deed.switched is None else deed.switched

    def _is_run(self, check: RuleCheck, deed: Deed) -> bool:
        command = deed.command
        if not command or not is_in_scope(check, deed.folder):
            return False
        first, _, rest = check.subject.partition(" ")
        is_wrapped = first in deed.wrappers and (not rest or is_spelling_of(command, rest))
        if not (is_wrapped or is_spelling_of(command, check.subject)):
            return False
        if any(is_spelling_of(command, excuse) for excuse in check.excuses):
            return False
        if not check.targets:
            return True
        return any(to == ANY or is_among(to, check.targets) for to in pushed_to(command, self._branch(deed)))

    def _is_said(self, check: RuleCheck, deed: Deed) -> bool:
        if not deed.command or git_verb(deed.command)[0] not in ("commit", "merge", "commit-tree"):
            return False
        words = deed.command.arguments
        files = [word for before, word in zip(("", *words), words, strict=False) if before in ("-F", "--file")]
        files += [word.partition("=")[2] for word in words if word.startswith("--file=")]
        texts = [word.replace("=", ": ", 1) for word in words] + list(words) + [deed.given]
        for file in files:
            path = self._known(self._around.whole(deed.folder, file))
            written = [edit.written for each in self._deeds for edit in each.edits if self._known(edit.path) == path]
            texts += written or [text_of(self._around.whole(path))]
        texts += ["Signed-off-by:"] * is_spelling_of(deed.command, "git commit --signoff")
        return any(check.subject.lower() in text.lower() for text in texts)

    def _paths(self, form: CheckForm, deed: Deed) -> list[str]:
        if form is not CheckForm.STAGE:
            return list(map(self._known, deed.reads if form is CheckForm.READ else (edit.path for edit in deed.edits)))
        verb, words = git_verb(deed.command) if deed.command else ("", ())
        named = [word for word in words if not word.startswith("-")] if verb in ("add", "stage") else []
        return [self._known(self._around.whole(deed.folder, word)) for word in named]

    def _is_kept_from(self, check: RuleCheck, path: str, deed: Deed) -> bool:
        is_removed = check.form is CheckForm.PATH and deed.command is not None and deed.command.program == "rm"
        is_named = covers(check.subject, path.rstrip("*")) or (is_removed and check.subject.startswith(f"{path}/"))
        if not (path and is_named and is_in_scope(check, path)):
            return False
        return check.form is not CheckForm.COMMITTED or self._around.is_committed(path)

    def _added(self, check: RuleCheck, edit: FileEdit) -> str:
        written, path = edit.written, self._known(edit.path)
        if not any(sign in written for sign in _signs_of(check)) or not is_in_scope(check, path):
            return ""
        if is_absolute(path) and not check.paths:
            return ""
        from dormouse.checks.constructs import Versions

        if edit not in self._versions:
            name = path if edit.cell is None else f"{path}.py"
            self._versions[edit] = Versions(name, *self._around.versions(edit), self._around.home)
        return self._versions[edit].added(check)


@lru_cache(maxsize=1024)
def _signs_of(check: RuleCheck) -> tuple[str, ...]:
    """Text that an edit must write, one or another, to add what a check of code names."""
    if check.form is CheckForm.COMMENT and check.subject == ANY:
        return ("#", "//", "/*")
    if check.form is CheckForm.TEXT:
        return (check.subject,)
    words = "".join(each if each.isalnum() or each == "_" else " " for each in check.subject).split()
    return (words[-1] if words else check.subject[0],)
