"""Secrets are removed, everything around them is kept, and a cut never shows what redaction would have hidden."""

import random
import string
import subprocess
import sys
from pathlib import Path

import pytest
from fixtures.planted import KINDS, examples, plain
from hypothesis import given, settings
from hypothesis import strategies as st

import dormouse
from dormouse.capture.redaction import redacted_again
from dormouse.model.ids import derive_id
from dormouse.model.journal import Event, EventType, Origin
from dormouse.redact import DEFAULT_EXCLUDES, VERSION, excerpt, is_excluded, names_excluded, redact
from dormouse.redact._scan import Text
from dormouse.redact._screen import finder, suspects
from dormouse.redact._triggers import FINDERS

DIGESTS = {2: "d0d4d52681fabbf7135b9fb3"}  # Of each version's results.
# Dull on purpose, so that only the rule under test can find it.
DULL = "a1b2c3d4" * 5
RANDOM = "qZvKx" + "RbTnWpLd" + "HgYcM"
KEY_LINES = "\n".join(["MIIE" + DULL, DULL + "AAAA", "c3d4=="])


def armour(edge: str, kind: str = "RSA PRIVATE KEY") -> str:
    return f"-----{edge} {kind}-----"


def assert_marked_parts_go(marked: str) -> None:
    """Redaction must replace exactly what stands between « and »."""
    parts = marked.replace("»", "«").split("«")
    expected = "".join("[redacted]" if index % 2 else part for index, part in enumerate(parts))
    assert redact("".join(parts)) == expected
    assert redact(expected) == expected


TOKENS = [
    *(prefix + DULL for prefix in ("sk-ant-api03-", "sk-proj-", "sk-", "ghp_", "gho_", "github_pat_", "glpat-")),
    *(prefix + DULL for prefix in ("hf_", "npm_", "pypi-AgE", "xoxb-12-", "AIza", "sk_live_", "whsec_")),
    "AKIA" + "A1B2" * 4,
    "ASIA" + "A1B2" * 4,
    "SG." + DULL[:22] + "." + DULL,
    "eyJ" + DULL + ".eyJ" + DULL + "." + DULL,
]

HTTP = [
    "postgres://shop:«hunter2»@host/db",
    "redis://:«swordfish»@cache:6379/0",
    "mysql://root:«p@ss!w0rd»@db:3306/shop",
    f"git clone https://«{DULL}»@example.com/a/b.git",
    "https://example.com/cb?user=bob&token=«abcdef»&page=2",
    "https://example.com/f?sig=«a1b2c3d4%3D»&page=2",
    f"https://hooks.slack.com/services/«T01/B02/{DULL}»",
    f"https://discord.com/api/webhooks/«1234/{DULL}»",
    "curl -H 'Authorization: Bearer «abc.def»' example.com",
    "Authorization: Basic «Ym9iOng=»",
    '{"Authorization": "Bearer «abc123»"}',
    "send Bearer «a1b2c3d4e5» with it",
    "Cookie: «sid=abc; theme=dark»\nHost: example.com",
    "X-Api-Key: «abcdef»",
]

ASSIGNMENTS = [
    "DB_PASSWORD=«hunter2»",
    "export DB_PASSWORD=«correct» && make",
    "PGPASSWORD=«swordfish» psql -h db",
    "DB_PASS='«blue horse staple»'",
    "MYSQL_PWD=«$ecr3t!»",
    "DB_PASSWORD=«a;b&c#d»",
    f"GITHUB_TOKEN=«{DULL}»",
    f"SECRET_KEY_BASE=«{DULL * 20}» rails s",
    "aws_secret_access_key = «wJalr" + "XUtnFEMI/K7MDENG/bPxRfiCY" + "EXAMPLEKEY»",
    "db:\n  password: «swordfish»\n  port: 5432",
    "db:\n  password: «correct horse battery staple»\n",
    "db:\n  password: |\n    «swordfish»\n",
    "- name: DB_PASSWORD\n  value: «swordfish»",
    "POSTGRES_PASSWORD: «postgres»\nimage: postgres",
    '{"password": "«a \\" b»", "user": "bob"}',
    '{\\"password\\": \\"«swordfish»\\"}',
    '"A=1\\nDB_PASSWORD=«hunter2»\\nB=2"',
    'client_secret = "«open sesame»"',
    "password = «swordfish»",
    "spring.datasource.password=«swordfish»",
    "<password>«open sesame»</password>",
    '<add key="ApiKey" value="«abcdef»"/>',
    "Server=db;User Id=sa;Password=«swordfish»;Encrypt=true",
    'connect(user="bob", password="«swordfish»")',
    "const apiKey: string = '«abcdef»';",
    'dbPassword := "«swordfish»"',
    "'password' => '«swordfish»',",
    'os.environ["DB_PASSWORD"] = "«swordfish»"',
    'os.getenv("DB_PASSWORD", "«swordfish»")',
    'requests.get(url, auth=("bob", "«swordfish»"))',
    "ENV DB_PASSWORD «swordfish»",
    "machine example.com login bob password «swordfish»",
]

COMMANDS = [
    "tool --password «x» --verbose",
    "tool --api-key=«abcdef»",
    "tool --token «abcdef»",
    "mysql -u root -P3306 -p«swordfish» shop",
    "curl -u bob:«swordfish» example.com",
    "curl -s \\\n  --user 'bob:«swordfish»' example.com",
    "sshpass -p '«open sesame»' ssh -p 22 box",
    "redis-cli -h cache -a «swordfish» ping",
    "docker login -u bob -p «swordfish» example.com",
    "echo «swordfish» | sudo -S ls",
    'echo "«swordfish»" | docker login --password-stdin',
    "echo 'bob:«swordfish»' | chpasswd",
    "CREATE USER bob IDENTIFIED BY '«swordfish»';",
    "ALTER ROLE bob WITH LOGIN PASSWORD '«correct»';",
    "aws configure set aws_secret_access_key «abcdef»",
]

SENTENCES = [
    "the staging db password is «hunter2»",
    "my password's «Tr0ub4dor&3»",
    "the password for the admin account on staging is «correcthorse»",
    "The password is «sunshine». Do not share it.",
    "the password is «swordfish» if you need it",
    "the password is «swordfish» thanks",
    "the password is now «hunter2», please update it",
    "the password is «correct horse battery staple».",
    "the password is «blue-horse-staple»",
    "the password is «123456»",
    "the password is «hunter2» or «hunter3»",
    "the password is `«swordfish»`",
    "the password is **«swordfish»**",
    "the password is “«open sesame»”",
    "the password is:\n«swordfish»",
    "here is the password:\n\n```\n«swordfish»\n```",
    "the password I set yesterday was «swordfish»",
    "the password (staging only) is «swordfish»",
    "password for db.example.com: «swordfish»",
    "**Password:** «swordfish»",
    "| password | «swordfish» |",
    "wifi password - «swordfish»",
    "pw: «x»",
    "user bob, pass «hunter2»",
    "the root pass is «swordfish»",
    "use «swordfish» as the password",
    "use «hunter2» for the db password",
    "«hunter2» is the password",
    "«swordfish» is my staging password.",
    "«hunter2», that's the password",
    "log in as admin with password «x»",
    "log in as admin with «hunter2»",
    "login is admin / «s3cret!»",
    "creds are bob:«x»",
    "the credentials for staging are bob/«swordfish»",
    "username and password are «bob» and «hunter2»",
    "I changed the passphrase to '«blue horse staple»'",
    "set the db password to «swordfish»",
    "I changed the password from «hunter2» to «hunter3»",
    "the password has been reset to «swordfish»",
    "if it asks for a password, type «hunter2»",
    "You need the password? It's «hunter2»",
    "the PIN is «4821»",
    "I reset the root password, it's now «swordfish»",
    "the test account is bob / «swordfish»",
    "the password is, I think, «hunter2»",
    "enter «hunter2» at the password prompt",
    "the password is «Pa(ss)w0rd»",
    "my API key is «a1b2c3d4e5»",
    "das Passwort ist «hunter2»",
    "数据库密码是«hunter2»，谢谢",
    "İİ the password is «hunter2»",
]

UNLABELLED = [
    f"try «{RANDOM}» again",
    f'connect("db", "«{RANDOM}»")',
    f"thing=«{RANDOM}»,other=1",
    f"https://example.com/?x=«{RANDOM}»&page=2",
    f"bob:«{RANDOM}»",
    f"attempted/«{RANDOM}»",
    f"«{RANDOM}» is wrong",
    "it was «x7$Kq!2mZ#9vB@4w».",
    "it was «q7]Kx;2m{Z#9v,B@4w» then",
]

REPEATS = [
    "the password is «swordfish». Then «swordfish» failed",
    "ran tool -z«hunter2» since the password is «hunter2»",
    "the PIN is «4821», so «4821» opens it, on port 48210",
]

PASTED = [
    "$ echo $DB_PASSWORD\n«swordfish»\n$ ls\nsrc",
    f"ann@box:~/shop$ gh auth token\n«{DULL}»\n\nWhy is that refused?",
    "```\nPS C:\\shop> echo $env:API_TOKEN\n«swordfish»\n```",
]

HARMLESS = [
    "shall I pin `wip-mac-20260622` first?",
    "$ pass show db\nError: db is not in the password store.",
    "## **API Key Setup** and **token usage**",
    "stats?team=BC+Comet+N%C3%BCrnberg+1&season=24",
    'echo "${API_KEY:+set}"; printenv DB_PASSWORD | base64',
    *(f"the password is {state}" for state in ("wrong", "required", "hashed with bcrypt", "stored in Vault")),
    *(f"the password is {state}." for state in ("in 1Password", "case-sensitive", "too short", "argon2id", "missing")),
    "the password is $DB_PASSWORD",
    "the password is DB_PASSWORD in .env",
    "the password is sent over plain http",
    "the password must be 12 characters",
    "the password field is a textarea",
    "password reset flow",
    "what is the password?",
    "the problem is the password",
    "bcrypt is the password hasher",
    "use argon2 for the password",
    "log in with password authentication",
    "change the password to something longer",
    "Enter your password:\nLogin failed",
    "the --password flag is deprecated",
    "token limit is 4096",
    "the token is expired",
    "the secret is caching",
    "the key is user_id",
    "pin numpy to 1.26.4",
    "login is handled by auth/session",
    "login and logout",
    "max_tokens=4096",
    "MAX_TOKENS=4096",
    'password = os.environ["X"]',
    "password = getpass()",
    "self.password = password",
    "connect(password=password, token=token)",
    "password: process.env.DB_PASSWORD,",
    "password: string;",
    "token: str",
    "if not password:\n    abort\n",
    '{"password": "Password is too short"}',
    'token = "identifier"',
    "PASSWORD_MIN_LENGTH=12",
    "PASSWORD_FILE=/run/secrets/db",
    "DB_PASSWORD=\nDB_HOST=localhost",
    "DB_PASSWORD=$DB_PASSWORD",
    "API_KEY=<your key>",
    "API_KEY=your-api-key",
    "token: ${{ secrets.NPM_TOKEN }}",
    "postgres://shop:${DB_PASSWORD}@host",
    "Authorization: Bearer $TOKEN",
    "use Bearer authentication",
    "mysql -u root -p shop",
    "mkdir -p build && docker run -p 80:80 -u 1000:1000 app",
    "run pwd to see where you are",
    "PWD=/home/x",
    "tests pass: 12",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "Id:550e8400-e29b-41d4-a716-446655440000",
    "/var/folders/zz/T/tmp.Xk3jd8Hs2kQpZ7/out.txt",
    "https://example.com:8080/docs/d/1BxiMVs0XRA5nFMdKvBdBZjgm/edit?tab=2",
    "git@github.com:acme/shop.git",
    "getUserByIdV2 XMLHttpRequestUpload TestParseRFC3339Nano convertUTF8ToUTF16LE test_parse_ISO8601_v2",
    "20240115093000_AddUserEmailIndex 0042_auto_20240115_0930 V2_1__Create_users.sql",
    "v1.2.3-rc.1+Build.20240115 x86_64-Linux-GNU 2024-01-15T10:30:00.123Z",
    "sk-learn-is-not-a-token",
    "%Y-%m-%dT%H:%M:%SZ ^[A-Za-z0-9_]{3,16}$",
    f"the file starts with {armour('BEGIN')} and is not encrypted",
    "",
    "a lone surrogate \ud800 and a NUL \0 near <b>a password</b>",
]


@pytest.mark.parametrize("token", TOKENS, ids=[token[:6] for token in TOKENS])
def test_a_vendor_token_needs_no_label(token: str) -> None:
    assert_marked_parts_go(f"saw («{token}») today")


@pytest.mark.parametrize("marked", HTTP)
def test_headers_and_urls_lose_only_their_credentials(marked: str) -> None:
    assert_marked_parts_go(marked)


@pytest.mark.parametrize("marked", ASSIGNMENTS, ids=[marked[:50] for marked in ASSIGNMENTS])
def test_an_assignment_keeps_its_name_and_loses_its_value(marked: str) -> None:
    assert_marked_parts_go(marked)


@pytest.mark.parametrize("marked", COMMANDS)
def test_a_command_keeps_all_but_its_password(marked: str) -> None:
    assert_marked_parts_go(marked)


@pytest.mark.parametrize("marked", SENTENCES)
def test_a_password_said_in_a_sentence_is_removed(marked: str) -> None:
    assert_marked_parts_go(marked)


@pytest.mark.parametrize("marked", UNLABELLED)
def test_a_random_word_is_removed_in_any_context(marked: str) -> None:
    assert_marked_parts_go(marked)


@pytest.mark.parametrize("marked", PASTED)
def test_a_command_in_a_pasted_terminal_labels_its_output(marked: str) -> None:
    assert_marked_parts_go(marked)


@pytest.mark.parametrize("marked", REPEATS)
def test_a_value_found_once_is_removed_everywhere(marked: str) -> None:
    assert_marked_parts_go(marked)


@pytest.mark.parametrize("text", HARMLESS, ids=ascii)
def test_talk_about_secrets_and_ordinary_code_are_left_alone(text: str) -> None:
    assert redact(text) == text


@pytest.mark.parametrize("extra", ["", string.digits, string.digits + "!@#$%^&*"])
def test_99_in_100_random_strings_of_18_characters_are_caught(extra: str) -> None:
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_letters + extra, k=18)) for _ in range(2000)]
    assert sum(word in redact(f"try {word} again") for word in words) <= 20


@pytest.mark.parametrize(
    "marked",
    [
        *(
            f"a\n«{armour('BEGIN', kind)}\n{KEY_LINES}\n{armour('END', kind)}»\nb"
            for kind in ("PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK")
        ),
        f"a\n«{armour('BEGIN')}\n{KEY_LINES}»\nand then it broke",
        f"«{armour('BEGIN')}\nProc-Type: 4,ENCRYPTED\n\n{KEY_LINES}»",
        f"1→«{armour('BEGIN')}\n2→{DULL}\n3→{DULL}»",
        f'{{"pem": "«{armour("BEGIN")}\n{KEY_LINES}»", "b": 1}}'.replace("\n", "\\n"),
    ],
    ids=["pkcs8", "rsa", "openssh", "pgp", "unterminated", "encrypted", "numbered", "json"],
)
def test_a_private_key_goes_whole(marked: str) -> None:
    assert_marked_parts_go(marked)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>b</private> c <private>d</private>", "a [private] c [private]"),
        ("é <PRIVATE>b\nc</Private> d", "é [private] d"),
        ("a <private>b <private>c</private> d</private> e", "a [private] e"),
        ("a <private>b <private>c</private> d", "a [private]"),
        ("a </private> b", "a </private> b"),
        ("password=<private>x</private>", "password=[private]"),
    ],
)
def test_a_private_span_leaves_only_a_marker(text: str, expected: str) -> None:
    assert redact(text) == expected


def test_a_text_that_fits_once_redacted_is_not_cut() -> None:
    assert excerpt(f"TOKEN={DULL * 10}", 20) == "TOKEN=[redacted]"


def test_an_excerpt_keeps_whole_lines_from_both_ends() -> None:
    text = "\n".join(f"line {number:05}" for number in range(10_000))
    assert excerpt(text, 90) == "line 00000\nline 00001\n[... 109,957 characters cut ...]\nline 09998\nline 09999"


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("<private>", "</private>"), (armour("BEGIN"), armour("END")), ("API_KEY=", "")],
    ids=["private span", "key", "value"],
)
def test_a_secret_longer_than_the_margins_shows_at_neither_end(opening: str, closing: str) -> None:
    kept = excerpt(f"start {opening}{DULL * 10_000}{closing} end", 200)
    assert kept.startswith("start ")
    assert kept.endswith(" end")
    assert "a1b2" not in kept


def test_a_value_labelled_in_the_head_is_removed_from_the_tail() -> None:
    assert "swordfish" not in excerpt("the password is swordfish\n" + "filler\n" * 20_000 + "tried swordfish", 200)


FRAGMENTS = st.sampled_from(
    [
        *(marked.replace("«", "").replace("»", "") for marked in HTTP + COMMANDS + SENTENCES + UNLABELLED),
        *HARMLESS,
        *("password", " is ", "=", ":", '"', "'", " ", "\n", "<private>", "</private>", "[redacted]", armour("BEGIN")),
    ]
)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(FRAGMENTS | st.text(max_size=5), max_size=8).map("".join))
def test_redacting_twice_changes_nothing(text: str) -> None:
    assert redact(redact(text)) == redact(text)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(
    wording=st.sampled_from(["the password is {}", "ghp_{}", "<private>{}</private>", armour("BEGIN") + "\n{}"]),
    before=st.integers(0, 40) | st.integers(3_200, 3_400),
    after=st.integers(0, 40) | st.integers(3_200, 9_000),
    limit=st.integers(0, 400),
)
def test_a_cut_never_leaves_part_of_a_secret(wording: str, before: int, after: int, limit: int) -> None:
    kept = excerpt("some " * before + wording.format("Z7" * 20) + " more" * after, limit)
    assert "Z" not in kept
    assert len(kept) <= max(limit, 40)


@pytest.mark.parametrize(
    "path",
    [".env", "app/.env.local", "prod.env", "C:\\App\\.ENV", "/home/x/.ssh/config", "~/.aws/credentials", "a.pem"],
)
def test_files_of_secrets_are_excluded_by_default(path: str) -> None:
    assert is_excluded(path, DEFAULT_EXCLUDES)


@pytest.mark.parametrize("path", [".env.example", "src/env.py", "id_rsa.pub", "src/credentials", ".venv/bin/pip", ""])
def test_examples_and_source_files_are_not_excluded(path: str) -> None:
    assert not is_excluded(path, DEFAULT_EXCLUDES)


@pytest.mark.parametrize(
    ("patterns", "path", "expected"),
    [
        (["secrets"], "/app/secrets/a/b.txt", True),
        (["secrets/"], "secrets/b.txt", True),
        (["secrets/**"], "/app/secrets/a/b.txt", True),
        (["secrets"], "/app/secrets.py", False),
        (["config/*.yml"], "/app/config/db.yml", True),
        (["config/*.yml"], "/app/config/a/db.yml", False),
        (["config/**/*.yml"], "/app/config/a/db.yml", True),
        (["/srv/vault"], "/srv/app/../vault/a", True),
        (["~/notes"], "/home/x/notes/a.md", True),
        (["~/notes"], "/app/notes/a.md", False),
        (["*.txt", "!a.txt"], "a.txt", False),
        (["!a.txt", "*.txt"], "a.txt", True),
        ([""], "a.txt", False),
    ],
)
def test_patterns_work_like_gitignore(
    patterns: list[str], path: str, expected: bool, monkeypatch: pytest.MonkeyPatch
) -> None:
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, "/home/x")
    monkeypatch.setenv("USERPROFILE", "/home/x")
    assert is_excluded(path, patterns) is expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat .env", True),
        ("cat .env*", True),
        ("grep X ./config/.env.local", True),
        ("sort <.env|head", True),
        ("docker run --env-file=.env app", True),
        ("git show HEAD:.env", True),
        ('cat "$HOME/.aws/credentials"', True),
        ("python -c \"print(open('.env').read())\"", True),
        ("rg process.env src", False),
        ("rg 'process\\.env' src", False),
        ("grep -r import.meta.env .", False),
        ("cat .env.example", False),
        ("python -m venv env", False),
    ],
)
def test_a_command_that_names_an_excluded_file_is_noticed(command: str, expected: bool) -> None:
    assert names_excluded(command, DEFAULT_EXCLUDES) is expected


def test_the_screen_never_hides_what_a_finder_would_find() -> None:
    marked = [*TOKENS, *HTTP, *ASSIGNMENTS, *COMMANDS, *SENTENCES, *UNLABELLED, *HARMLESS]
    planted = [plain(text) for text in (*marked, *PASTED, *(text for kind in KINDS[:3] for text in examples(kind)))]
    splices = [*" \n\xa0_-=:.(İ\u212aé2", "", "Hex", "_old", *(word for text in planted for word in text.split()[:2])]
    chance, heard = random.Random(0), set()

    def changed(text: str) -> str:
        start = chance.randint(0, min(len(text), 40))
        end = start + chance.choice((0, 0, 1, 4))
        return text[:start] + chance.choice((chance.choice(splices), text[start:end].swapcase())) + text[end:]

    for text in (*planted, *(changed(text) for text in planted * 10)):
        finding = {name for name in FINDERS if finder(name)(Text(text))}
        assert finding <= suspects(text), text
        heard |= finding
    assert heard == set(FINDERS)


def test_the_version_rises_when_the_results_change() -> None:
    """Stored text is redacted again only if the version has risen. So a version's results never change.

    When this fails, raise `VERSION`, and add its digest. Only a change to the examples themselves may replace one.
    """
    marked = [*TOKENS, *HTTP, *ASSIGNMENTS, *COMMANDS, *SENTENCES, *UNLABELLED, *REPEATS, *PASTED, *HARMLESS]
    results = []
    for text in map(plain, (*marked, *(text for kind in KINDS for text in examples(kind)))):
        words = text.split(" ")
        shorter = [" ".join(words[:at] + words[at + 1 :]) for at in range(len(words))]
        for variant in (text, text.lower(), text.upper(), *shorter):
            command, _, output = variant.rpartition(" ⇒ ")
            results.append(redacted_again(Event("", 0, EventType.COMMAND_RUN, Origin.TOOL, output, command))[0].whole)
    assert {VERSION: derive_id(*results)}.items() <= DIGESTS.items()


def test_an_ordinary_text_loads_no_finder() -> None:
    script = (
        "import sys; sys.path.insert(0, sys.argv[1]); from dormouse.redact import excerpt;"
        "excerpt('fix the failing test', 100); print(*sys.modules)"
    )
    source = str(Path(dormouse.__file__).parent.parent)
    result = subprocess.run([sys.executable, "-I", "-S", "-c", script, source], capture_output=True, check=True)
    loaded = {name.removeprefix("dormouse.redact.") for name in result.stdout.decode().split()}
    assert "_screen" in loaded
    assert loaded.isdisjoint({"typing", "dataclasses", "pathlib", *(name.partition(".")[0] for name in FINDERS)})
