"""Passwords given to programs: as flags, on standard input and in SQL."""

from dormouse.redact._scan import Pattern, Span, Text
from dormouse.redact._values import Value, read_value

_ARGUMENTS = r"(?:[^\n|;&\\]|\\\n?){0,300}?"
_USER = r"""["']?[^\s:"'%]{0,80}"""


def _after(programs: str, lead: str) -> Pattern:
    """A pattern that ends where the password starts, given what leads up to it among a program's arguments."""
    names = programs.split(",")
    return Pattern(rf"\b(?:{'|'.join(names)})(?=[ ]){_ARGUMENTS}[ ]{lead}", *(f"{name} " for name in names))


# Letter case matters in these: `mysql -P` is a port.
_PROGRAMS = (
    _after("mysql,mysqldump,mysqladmin,mysqlimport,mariadb,mariadb-dump,7z,7za,unrar", r"-p(?=\S)"),
    _after("curl", rf"(?:-[a-zA-Z]{{0,4}}[uU][ ]?|--(?:proxy-)?user[ =]){_USER}:"),
    _after("curl", r"(?:-b|--cookie)[ ](?=\S{1,80}=)"),
    _after("smbclient", rf"-U[ ]?{_USER}%"),
    _after("redis-cli,valkey-cli", r"(?:-a|AUTH)[ ]"),
    _after("docker login,podman login,registry login,az login,oc login,cf login,twine upload", r"-p[ =]?"),
    _after("mongo,mongosh,mongodump,mongorestore,mongoexport,mongoimport", r"-p[ ]?"),
    _after("sqlcmd,unzip,zip,mosquitto_pub,mosquitto_sub,ipmitool", r"-P[ ]?"),
    _after("ldapsearch,ldapadd,ldapmodify,ldapwhoami", r"-w[ ]?"),
    _after("openssl", r"(?:-pass(?:in|out|word)?[ ]pass:|-k[ ])"),
    _after("keytool,jarsigner", r"-(?:src|dest)?storepass[ ]"),
    _after("keytool,jarsigner", r"-keypass[ ]"),
    _after("ssh-keygen", r"-N[ ]"),
    Pattern(r"\bsshpass[ ](?:-v[ ])?-p[ ]?", "sshpass"),
    Pattern(r"\bhtpasswd[ ]-[a-zA-Z]{0,4}b[a-zA-Z]{0,4}[ ]\S{1,200}[ ]\S{1,80}[ ](?![|>])", "htpasswd"),
    Pattern(
        r"\b(?:echo|printf)[ ](?:-n[ ])?(?:['\"]%s(?:\\n)?['\"][ ])?"
        r"(?=[^\n|]{1,200}\|[ ]?(?:sudo(?:[ ]-\w){0,3}[ ]-k?S|[^\n|]{0,200}--(?:password-stdin|with-token)))",
        "sudo -",
        "--password-stdin",
        "--with-token",
    ),
    Pattern(r"\bsudo -S[^\n<]{0,200}<<<[ ]?", "sudo -S"),
    Pattern(rf"\becho[ ]{_USER}:(?=[^\n|]{{1,200}}\|[ ]?(?:sudo[ ])?chpasswd)", "chpasswd"),
)
_STATEMENTS = (
    Pattern(r"\bidentified(?: with \w{1,40})? by (?:password )?(?=['\"]|\w{1,80};)", "identified "),
    Pattern(r"\b(?:user|role|login) \S{1,80} (?:[a-z]{1,20} ){0,6}password (?=')", "password '"),
    Pattern(r"(?m)(?:^[ \t]{0,8}|--)(?:requirepass|masterauth)[ ]", "requirepass", "masterauth"),
    Pattern(r"\bmachine \S{1,100}\s{1,9}login \S{1,100}\s{1,9}password ", "machine "),
)


def find(text: Text) -> list[Span]:
    starts = [match.end() for pattern in _PROGRAMS for match in pattern.matches(text.raw)]
    starts += [match.end() for pattern in _STATEMENTS for match in pattern.matches(text.lower)]
    values = [read_value(text.raw, start) for start in starts]
    return [value.span for value in values if value and _is_argument(value)]


def _is_argument(value: Value) -> bool:
    return not value.is_stand_in and (value.quoted or not value.text.startswith("-"))
