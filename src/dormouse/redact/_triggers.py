"""The words without which each finder finds nothing. They only save time, so they must cover all that it can find."""

from dormouse.redact._names import SUFFIXES

RANDOM, VENDORS = "_random.find", "_vendors.find"
SHORTEST_TOKEN = 14  # No shorter word is taken for its looks alone, which is how those two finders go.

_NAMES = " ".join(
    rf"{name}(?:{'|'.join(sorted(SUFFIXES))})*(?![a-z])"
    for name in ("pass(word|wd|phrase|code)?", "pw(d?)", "secret", "key", "token", "cred(s|entials?)", "auth", "pin")
)
# Patterns for one word in lower case, where a word is what lies between spaces. Each opens with plain characters.
TRIGGERS = {
    VENDORS: "akia asia",
    "_http.find": "authorization bearer$ basic$ cookie ://.*@ ?[a-z_-]+= &[a-z_-]+= ;[a-z_-]+=",
    "_assignments.find": f"{_NAMES} login(?![a-z]) authenticate(?![a-z])",
    "_flags.find": _NAMES,
    "_commands.find": """mysql mariadb 7z(a?)$ unrar$ curl$ smbclient$ redis-cli$ valkey-cli$ login$ twine$ mongo
        sqlcmd$ zip$ mosquitto_ ipmitool$ ldap openssl$ keytool$ jarsigner$ ssh-keygen$ sshpass$ htpasswd$ sudo$
        chpasswd --password-stdin --with-token identified$ password$ requirepass$ masterauth$""",
    "_prose.find": r"""pass(-?(w|phrase|code)|e?(?![\w/-])) pw(d?)\b pin(?<![a-z]...)\b secret\b token\b key\b
        access$ door$ unlock$ recovery$ backup$ security$ 2fa$ contraseña senha kennwort 密码 パスワード""",
    "_prose.find_logins": r"""log($|ged$|-?in\b) sign($|-?in\b) cred(s|entials?)\b account\b auth(enticate)?\b
        pass(word)?\b pw(d?)\b""",
}
FINDERS = (*TRIGGERS, RANDOM)


def openings() -> list[str]:
    """The fewest literals of which every telling word holds one, once `?` stands for all that is not ASCII."""
    syntax = bytes.maketrans(b"[$.\\", b"((((")
    spelled = " ".join(TRIGGERS.values()).encode("ascii", "replace").translate(syntax).decode()
    fewest = ["?"]
    for opening in sorted({trigger.partition("(")[0] for trigger in spelled.split()}, key=len):
        if not any(map(opening.count, fewest)):
            fewest.append(opening)
    return fewest
