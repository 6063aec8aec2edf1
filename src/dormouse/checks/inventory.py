"""What is real in a project: its files, the programs that it can run and the libraries that it uses."""

import os
import re
import shutil
from functools import cached_property

from dormouse.checks.circumstances import covers, text_of
from dormouse.checks.constructs import program_language
from dormouse.model.paths import is_absolute
from dormouse.redact import everyday_words
from dormouse.text.words import FUNCTION_WORDS

# Programs that count as real where they are not installed. None is also a library's usual name or an ordinary word.
_PROGRAMS = frozenset(
    """npm npx pnpm pnpx yarn bun bunx deno node tsc tsx ts-node eslint prettier biome jest vitest webpack vite turbo nx
    lerna prisma drizzle-kit wrangler vercel netlify supabase pip pip3 pipx pipenv poetry pdm conda uv uvx hatch python
    python3 pytest tox nox mypy pyright ruff black isort flake8 pylint alembic twine virtualenv cargo rustc rustfmt
    gofmt golangci-lint mvn gradle dotnet xcodebuild swiftlint flutter rake rails rubocop composer cmake bazel git gh
    glab jj svn docker docker-compose podman kubectl helm terraform tofu pulumi ansible aws gcloud az heroku flyctl
    sudo rm chmod chown sed awk grep rg curl wget ssh scp rsync pkill killall brew apt apt-get psql mysql sqlite3
    pre-commit prek mise systemctl""".split()  # noqa: SIM905
)
_PLAIN_PROGRAMS = frozenset({"go", "make", "just", "task", "swift", "bundle", "mix", "kill", "find", "cat", "cd"})
_LIBRARIES = frozenset(
    """lodash underscore moment axios jquery ramda dayjs styled-components redux express chalk dotenv enzyme requests
    urllib httpx aiohttp pandas numpy unittest unittest.mock pickle argparse pytz os.path subprocess logrus testify
    anyhow lombok execa mocha jasmine cypress puppeteer""".split()  # noqa: SIM905
)
_SUFFIXES = frozenset(
    """py pyi ipynb js jsx mjs cjs ts tsx vue svelte go rs java kt cs swift rb php c h cpp sh ps1 sql proto graphql
    prisma tf json jsonl yaml yml toml ini cfg conf xml lock lockb sum md mdx rst txt csv html css scss pem pbxproj
    snap db sqlite example""".split()  # noqa: SIM905
)
LOCK_FILES = {"pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock*", "npm": "package-lock.json"}
_MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt", "Cargo.toml", "go.mod")
_UNENTERED = (".git", "node_modules", ".venv", "venv", "target", "__pycache__")
_BINS = ("node_modules/.bin", ".venv/bin", "bin")
_DEPENDENCY = re.compile(
    r"""(?<![\w@/.-])([\w@/.-]+)(?:"\s*:\s*"(?:[\^~\d]|catalog:)|[=><~]=\s*\d|\s*=\s*(?:"[\^~\d]|\{\s*version))"""
)
_RUNS_COMMANDS = re.compile(r"(?i)[^/]+\.md|makefile|package\.json|\.github/(?:workflows/.+\.ya?ml|[^/]+\.md)")
_COMMAND_LINES = re.compile(r'''(?m)```(?:\w*sh|shell|console)\n([^`]*)|^\t(.+)|\brun: (.+)|": "(\S+ .*)"''')
_SHORT_NAME = 8  # So few letters may match by chance.
_MOST_FILES = 30_000
_MOST_MANIFESTS = 40
_PATH = re.compile(r"[\w~*.@/\[\]+-]+")


class Inventory:
    """It lists the project's files once, so keep it for many rules. With no root, only the well known is real."""

    def __init__(self, root: str = "") -> None:
        self.root = root

    @cached_property
    def files(self) -> list[str]:
        """Folders too. Those that git ignores count, since rules are often about them."""
        found: list[str] = []
        for folder, inner, names in os.walk(self.root) if self.root else ():
            above = folder[len(self.root) :].replace(os.sep, "/")
            found += [f"{above}/{name}".lstrip("/") for name in (*inner, *names)]
            inner[:] = sorted(name for name in inner if name not in _UNENTERED) if len(found) < _MOST_FILES else []
        return found

    def has(self, pattern: str) -> bool:
        if is_absolute(whole := os.path.expanduser(pattern)) and os.path.exists(whole):
            return True
        return any(covers(pattern, path) for path in self.files)

    def is_path(self, word: str) -> bool:
        """One that is there, or that could be nothing else, as `dist/` and `.env` could not."""
        if not _PATH.fullmatch(word) or not any(map(str.isalnum, word)):
            return False
        name = word.rpartition("/")[2]
        stem, _, suffix = name.rpartition(".")
        is_file = bool(stem) and suffix in _SUFFIXES and not (suffix == "js" and stem.istitle())
        if is_file or word.endswith(("/", "/*", "/**")) or word.startswith(("~/", "*.", "**/")) or name[:4] == ".env":
            return True
        return word[0].isupper() and word in self.files if word.isalnum() else self.has(word)

    def as_pattern(self, word: str) -> str:
        """A bare suffix, such as `.sql`, stands for the files that have it."""
        return f"*{word}" if word[:1] == "." and word[1:] in _SUFFIXES else word

    def is_program(self, word: str, *, is_quoted: bool = False) -> bool:
        """An ordinary word, such as `time`, is a program only if it is written as code."""
        if self.is_well_known_program(word, is_quoted=is_quoted):
            return True
        if "/" in word or word.endswith(".sh"):
            return self.is_script(word)
        if not re.fullmatch(r"[a-z][\w.-]*", word) or (word in self._everyday and not is_quoted):
            return False
        is_installed = bool(self.root) and any(self._in_bin(at, word) for at in _BINS)
        return is_installed or word in self._commands or bool(shutil.which(word))

    def is_script(self, word: str) -> bool:
        is_there = bool(self.root) and os.path.isfile(os.path.join(self.root, word))
        return (
            word.startswith("./") or word.endswith(".sh") or (is_there and bool(re.search(r"(?:bin|scripts?)/", word)))
        )

    def is_well_known_program(self, word: str, *, is_quoted: bool = False) -> bool:
        return word in _PROGRAMS or (is_quoted and word in _PLAIN_PROGRAMS)

    def file_named(self, words: str) -> str:
        """The file that "the release notes" or "the changelog" means: one at the root, or else the only one."""
        wanted = _letters(words)
        named = [path for path in self.files if _letters(path.rpartition("/")[2].rpartition(".")[0]) == wanted]
        at_root = [path for path in named if "/" not in path]
        return at_root[0] if at_root else named[0] if len(named) == 1 and len(wanted) > _SHORT_NAME else ""

    def script_command(self, name: str) -> str:
        """The command that runs the script of this name in `package.json`, if there is one."""
        scripts = self._text_of("package.json").partition('"scripts"')[2].partition("}")[0]
        manager = next((tool for tool, lock in LOCK_FILES.items() if self.has(lock)), "npm")
        return f"{manager} run {name}" if f'"{name}":' in scripts and name not in _PROGRAMS else ""

    def is_library(self, word: str) -> bool:
        return word in _LIBRARIES or (word not in self._everyday and word in self._dependencies)

    def is_everyday(self, word: str) -> bool:
        return word.lower() in self._everyday or word.lower().removesuffix("s") in self._everyday

    @cached_property
    def has_readable_code(self) -> bool:
        """False only for a project whose code is all in languages with no grammar here."""
        others = (".swift", ".kt", ".rb", ".php", ".c", ".cpp", ".dart", ".ex", ".scala", ".lua", ".zig", ".al")
        unread = sum(path.endswith(others) for path in self.files)
        return unread <= 4 * sum(bool(program_language(path)) for path in self.files)

    def _in_bin(self, folder: str, word: str) -> bool:
        return os.path.isfile(os.path.join(self.root, folder, word))

    @cached_property
    def _everyday(self) -> frozenset[str]:
        return FUNCTION_WORDS.union(everyday_words())

    @cached_property
    def _dependencies(self) -> set[str]:
        """The names that a manifest gives a version."""
        manifests = [path for path in self.files if path.rpartition("/")[2] in _MANIFESTS][:_MOST_MANIFESTS]
        return {name for path in manifests for name in _DEPENDENCY.findall(self._text_of(path))}

    @cached_property
    def _commands(self) -> set[str]:
        """The first words of what the project's scripts, CI and documents run."""
        texts = [self._text_of(path) for path in self.files if _RUNS_COMMANDS.fullmatch(path)][:_MOST_MANIFESTS]
        lines = "\n".join("".join(found) for text in texts for found in _COMMAND_LINES.findall(text)).split("\n")
        return {word for line in lines for word in line.lstrip("$@ \t").split()[:1]}

    def _text_of(self, path: str) -> str:
        return text_of(os.path.join(self.root, path)) if self.root else ""


def _letters(words: str) -> str:
    return "".join(filter(str.isalpha, words.lower())) or "?"
