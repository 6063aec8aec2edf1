"""Tokens that their issuers made recognisable."""

from dormouse.redact._scan import Pattern, Span, Text, any_of

# A token starts a word, or follows an escape such as `\n` or `%3D`.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"


def _prefixed(prefixes: str, body: str) -> Pattern:
    choices = "|".join(prefixes.replace(".", r"\.").split())
    return Pattern(rf"{_START}((?:{choices}){body})", *prefixes.split())


_TOKENS = (
    _prefixed("sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1-", r"[\w-]{12,}"),
    _prefixed("sk-", r"(?:[A-Za-z0-9]{20}|(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[A-Z])[\w-]{20})[\w-]*"),
    _prefixed("ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{16,}"),
    _prefixed("github_pat_", r"\w{20,}"),
    _prefixed("glpat- gldt- glrt- glptt- glcbt-", r"[\w-]{16,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?"),
    _prefixed("hf_ npm_ gsk_ r8_ xai- pplx- lin_api_ ntn_ sbp_ dckr_pat_ nfp_", r"[A-Za-z0-9]{24,}"),
    _prefixed("shpat_ shpss_ shpca_ dop_v1_ doo_v1_ dapi PMAK-", r"[0-9a-f]{24}[0-9a-f-]*"),
    _prefixed("pypi-", r"(?:AgE|[A-Za-z0-9]{24})[\w-]{8,}"),
    _prefixed("xoxa- xoxb- xoxc- xoxd- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", r"(?!your)[A-Za-z0-9-]{10,}"),
    _prefixed("AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _prefixed("AIza GOCSPX- ya29. hvs. ATATT3 sntrys_ glsa_ tskey-auth- tskey-api- AGE-SECRET-KEY-", r"[\w=-]{20,}"),
    _prefixed("sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9]{10,}"),
    _prefixed("SG.", r"[\w-]{16,64}\.[\w-]{16,}"),
    Pattern(r"(?:(?<![\w-])|(?<=\\[nrt]))(eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w.-]*[\w-])", "eyJ"),
    Pattern(r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{16,})", "hooks.slack.com"),
    Pattern(r"discord(?:app)?\.com/api/(?:v\d\d?/)?webhooks/(\d{1,24}/[\w-]{16,})", "/webhooks/"),
    Pattern(r"(?<!\d)(\d{8,10}:AA[\w-]{30,})", ":AA"),  # A Telegram bot.
)
_AWS_SECRET = Pattern(r"(?<![\w/+])[A-Za-z0-9/+]{40}(?![\w/+])", "AKIA", "ASIA")
_LITERAL = Pattern(any_of([literal.replace(".", r"\.") for token in _TOKENS for literal in token.literals]))


def may_hold_token(word: str) -> bool:
    return _LITERAL.within(word) is not None


def find(text: Text) -> list[Span]:
    tokens = [match.span(1) for pattern in _TOKENS for match in pattern.matches(text.raw)]
    return tokens + [match.span() for match in _AWS_SECRET.matches(text.raw) if _is_aws_secret(match[0])]


def _is_aws_secret(word: str) -> bool:
    """The key has no prefix, so it is told from a commit or a path by its capitals, in a text that holds its id."""
    return 8 <= sum(map(str.isupper, word)) <= 32 and word != word.upper()
