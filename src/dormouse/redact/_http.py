"""Credentials in headers and URLs."""

from dormouse.redact._english import is_ordinary
from dormouse.redact._names import kind_of
from dormouse.redact._scan import Pattern, Span, Text
from dormouse.redact._values import Value

_SIGN = r"""(?:\\?["']\]?)?[ ]?[:=,][ ]{0,8}(?:\\?["'`])?"""
_CREDENTIAL = r"""([^\s"'`\\,;)]*[^\s"'`\\,;).])"""

_AUTHORIZATION = Pattern(
    rf"authorization{_SIGN}(?:bearer|basic|token|bot|apikey|negotiate|ntlm) {_CREDENTIAL}", "authorization"
)
_LOOSE = (
    Pattern(r"\bbearer[ ]{1,4}([\w.~+/=-]{7,}[\w=])", "bearer "),
    Pattern(r"\bbasic ((?:[a-z0-9+/]{4}){2,64}[a-z0-9+/]{2,3}=+)", "basic "),
    Pattern(rf"authorization{_SIGN}{_CREDENTIAL}", "authorization"),
    Pattern(
        r"[?&;](?:key|sig|signature|x-amz-signature|x-goog-signature|code|jwt|sessionid|sid)=([\w%.~+/=-]{8,})", "?"
    ),
)
_COOKIES = Pattern(
    rf"""cookie(?!,){_SIGN}([\w.-]{{1,80}}=[^\s"'`\\;]+(?:;[ ]?[\w.-]{{1,80}}=[^\s"'`\\;]*)*)""", "cookie"
)
# The password runs to the last `@`, since people do not escape the ones inside it.
_USERINFO = Pattern(
    r"""://[^\s/:"'`\[]{0,100}+:(?!\d{1,5}[/?,])((?:[^\s/"'`]{1,256}|[^\s@"'`]{1,128}))@(?=[\w\[$/{<])""", "://"
)
_TOKEN_AS_USER = Pattern(r"://([\w-]{20,256}+)@", "://")
_QUERY = Pattern(
    r"[?&](?:password|passwd|pass|pwd|secret|token|api_?key|auth)=([^\s\"'`\\&#<>)]*[^\s\"'`\\&#<>).,])", "?"
)


def find(text: Text) -> list[Span]:
    sure = _values(text, _COOKIES, _USERINFO, _QUERY)
    sure += [value for value in _values(text, _AUTHORIZATION) if not _is_description(value)]
    sure += [value for value in _values(text, *_LOOSE, _TOKEN_AS_USER) if _is_opaque(value)]
    return [value.span for value in sure if not (value.is_stand_in or "=$" in value.text)]


def _values(text: Text, *patterns: Pattern) -> list[Value]:
    return [Value(text.raw, *match.span(1)) for pattern in patterns for match in pattern.matches(text.lower)]


def _is_description(value: Value) -> bool:
    """The last word of "Bearer token" or "Bearer ACCESS_TOKEN"."""
    return not value.is_password_shaped and (is_ordinary(value.text) or bool(kind_of(value.text)))


def _is_opaque(value: Value) -> bool:
    return len(value.text) >= 8 and (value.is_password_shaped or value.text.endswith("="))
