"""Each LLM provider against a loopback server. Vendors' own addresses are checked without connecting."""

import json
import os
import socket
import subprocess
import sys
import time
import traceback
from dataclasses import replace

import llm_mocks as mocks
import pytest
from llm_mocks import KEY, TOKENS, LlmServer, Raw, Says

from dormouse.llm import LlmError, LlmReply, configured
from dormouse.llm.addresses import is_loopback
from dormouse.llm.provider import LlmQuestion
from dormouse.llm.transport import exchange
from dormouse.model.errors import InputError
from dormouse.settings.values import Settings

TEXT = "We moved to pnpm in zanzibar."
VALUE = {"memories": [{"text": "Use pnpm."}]}
JSON = json.dumps(VALUE)
ITEM = {"type": "object", "properties": {"text": {"type": "string", "maxLength": 99}, "minimum": {"type": "integer"}}}
SCHEMA = {"type": "object", "properties": {"memories": {"type": "array", "items": ITEM, "maxItems": 5}}}
LIMIT = 500
QUESTION = LlmQuestion("Extract.", TEXT, SCHEMA, LIMIT)
ESTIMATE = pytest.approx(LIMIT + 75, abs=25)
each_provider = pytest.mark.parametrize("provider", mocks.PROVIDERS)


@pytest.fixture(autouse=True)
def _bare_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("AWS_", "OPENAI_", "ANTHROPIC_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def server():
    with LlmServer() as running:
        yield running


@pytest.fixture
def connect(server, monkeypatch):
    def connect(provider, **changes):
        chosen = {}
        for name, value in server.environment(provider).items():
            monkeypatch.setenv(name, value)
            if name.startswith("DORMOUSE_"):
                chosen[name.removeprefix("DORMOUSE_").lower()] = value
        return configured(Settings(**chosen | changes))

    return connect


def ask(llm, text=TEXT, schema=SCHEMA):
    return llm.ask("Extract.", text, schema, LIMIT)


def failure(llm):
    with pytest.raises(LlmError) as caught:
        ask(llm)
    told = "".join(traceback.format_exception(caught.value))
    assert KEY not in told
    assert "zanzibar" not in told
    return caught.value


@each_provider
def test_a_question_gets_the_models_object_and_its_bill(provider, server, connect):
    server.queue(lambda text: {"heard": text})
    llm = connect(provider)
    assert ask(llm, "café \ud800") == LlmReply({"heard": "café ?"}, TOKENS)
    [request] = server.requests
    assert request.provider == provider
    assert request.instructions.startswith("Extract.")
    assert '"maxItems":5' in request.instructions
    assert KEY not in repr(llm)


@each_provider
def test_tokens_are_estimated_when_the_server_reports_none(provider, server, connect):
    server.queue(Says(JSON, usage=False))
    assert 1000 < ask(connect(provider), "word" * 1000).tokens < 1150


FAILURES = {
    "cut off": (mocks.CUT_OFF, "cut off", TOKENS),
    "refusal": (mocks.REFUSAL, "refused", TOKENS),
    "filter": (mocks.FILTERED, "content filter", TOKENS),
    "array": ([VALUE], "not a JSON object", TOKENS),
    "429": (mocks.RATE_LIMIT, "rate limit", 0),
    "400": (Raw(400), "HTTP 400", 0),
    "401": (Raw(401), "key", 0),
    "503": (Raw(503), "HTTP 503", 0),
    "504": (Raw(504), "timed out", ESTIMATE),
    "redirect": (Raw(307, headers={"Location": "/v1/messages"}), "redirect", 0),
    "garbage": (mocks.GARBAGE, "malformed", ESTIMATE),
    "null": (Raw(200, b"null"), "malformed", ESTIMATE),
    "wrong shape": (Raw(200, b'{"choices": [], "content": [7], "output": 7, "usage": 7}'), "malformed", ESTIMATE),
    "deep": (Raw(200, b"[" * 100_000), "malformed", ESTIMATE),
    "false gzip": (Raw(200, b"plain", {"Content-Encoding": "gzip"}), "malformed", ESTIMATE),
    "oversized": (mocks.OVERSIZED, "larger than", ESTIMATE),
    "hang up": (mocks.HANG_UP, "broke the connection", ESTIMATE),
}


@each_provider
@pytest.mark.parametrize(("behaviour", "cause", "tokens"), FAILURES.values(), ids=FAILURES)
def test_a_failure_names_its_cause_and_cost_after_one_request(provider, behaviour, cause, tokens, server, connect):
    server.queue(behaviour, VALUE)
    error = failure(connect(provider))
    assert cause in str(error)
    assert error.tokens == tokens
    assert len(server.requests) == 1


@each_provider
@pytest.mark.parametrize("behaviour", [mocks.HANG, mocks.DRIP, mocks.DRIP_HEADERS], ids=["hang", "drip", "headers"])
def test_a_slow_server_is_cut_off_at_the_deadline(provider, behaviour, server, connect):
    server.queue(behaviour)
    llm = replace(connect(provider), seconds=0.5)
    llm.provider.request(QUESTION)  # Loading boto3 would use up the deadline.
    started = time.monotonic()
    error = failure(llm)
    assert time.monotonic() - started < 3
    assert "llm_timeout_seconds" in str(error)
    assert error.tokens == ESTIMATE


def test_nothing_is_sent_when_signing_in_outlasts_the_deadline(server, connect):
    request = connect("openai").provider.request(QUESTION)
    with pytest.raises(LlmError):
        exchange(lambda: time.sleep(0.1) or request, 0.01, 1)
    time.sleep(0.4)
    assert server.requests == []


@each_provider
def test_a_server_that_is_down_costs_nothing(provider, connect):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        error = failure(connect(provider, llm_url=f"http://127.0.0.1:{unheard.getsockname()[1]}/{KEY}"))
    assert "could not be reached" in str(error)
    assert error.tokens == 0


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{JSON}\n```",
        f'<think>Perhaps {{"memories": [ or so</think>\n{JSON}',
        f'Perhaps {{"memories": [ or so</think>{JSON}',
        f'Sure [1], here is {{it}}: {JSON} I left out {{"other": 1}}.',
        f'The form is {{"memories": [...]}}, as {json.dumps(SCHEMA)} says: {JSON}',
    ],
)
def test_the_object_is_found_among_thoughts_fences_and_prose(text, server, connect):
    server.queue(Says(text))
    assert ask(connect("openai")).value == VALUE


def test_tags_fences_and_brackets_inside_the_object_are_kept(server, connect):
    value = {"memories": ['Strip <think> and </think>, ``` and "}] too.\\']}
    server.queue(Says(f"Here: {json.dumps(value)}"))
    assert ask(connect("openai")).value == value


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Nothing to learn.",
        f"<think>Perhaps {JSON}",
        mocks.CUT_OFF.text,
        '{"memories": [{"text": 1,}, {"text": 2}]}',
        '{memories: [1, {"text": 2}]}',
        '{"memories": NaN}',
        pytest.param('{"a":' * 50_000 + "1" + "}" * 50_000, id="deep"),
    ],
)
def test_a_draft_or_a_fragment_is_not_taken_for_the_answer(text, server, connect):
    server.queue(Says(text))
    assert "not a JSON object" in str(failure(connect("openai")))


@each_provider
def test_a_loopback_address_bypasses_the_proxy(provider, server, connect, monkeypatch):
    server.queue(VALUE)
    with LlmServer() as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        assert ask(connect(provider)).value == VALUE
    assert proxy.requests == []


def test_loopback_addresses_are_told_from_others():
    for name in ("LocalHost.", "llm.localhost", "127.8.0.1", "[::1]", "[::ffff:127.0.0.1]", "0.0.0.0"):
        assert is_loopback(f"http://{name}:11434/v1")
    for name in ("localhost.example", "127.0.0.1.example", "localhost@llm.example", "192.0.2.1"):
        assert not is_loopback(f"http://{name}/v1")


@each_provider
def test_a_vendors_key_is_not_sent_to_another_address(provider, server, connect, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"):
        monkeypatch.setenv(name, "vendor-key")
    server.key = None
    server.queue(VALUE)
    assert ask(connect(provider)).value == VALUE
    assert "vendor-key" not in str(server.requests[0].headers)


@pytest.mark.parametrize(
    ("provider", "variable", "url"),
    [
        ("openai", "OPENAI_API_KEY", "https://api.openai.com/v1/chat/completions"),
        ("anthropic", "ANTHROPIC_API_KEY", "https://api.anthropic.com/v1/messages"),
        ("bedrock", "AWS_BEARER_TOKEN_BEDROCK", "https://bedrock-runtime.eu-west-1.amazonaws.com/model/m/converse"),
    ],
)
def test_a_vendors_key_is_addressed_to_the_vendor_once_chosen(provider, variable, url, server, monkeypatch):
    monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
    settings = Settings(llm_model="m", llm_region="eu-west-1")
    assert configured(settings) is None
    request = configured(replace(settings, llm_provider=provider)).provider.request(QUESTION)
    assert request.url == url
    assert KEY in str(request.headers)


@pytest.mark.parametrize(
    ("url", "model", "fields"),
    [
        ("", "gpt-4o", {"max_completion_tokens": LIMIT, "store": False}),
        ("https://team.openai.azure.com/openai/v1", "ours", {"max_completion_tokens": LIMIT}),
        ("https://gateway.example/v1", "gpt-5-mini", {"max_completion_tokens": LIMIT}),
        ("http://localhost:11434/v1", "gpt-oss:20b", {"max_tokens": LIMIT}),
    ],
)
def test_the_token_limit_has_the_name_that_the_server_obeys(url, model, fields, connect):
    body = json.loads(connect("openai", llm_url=url, llm_model=model).provider.request(QUESTION).body)
    assert {name: body[name] for name in body.keys() - {"model", "messages", "response_format"}} == fields


def test_strict_mode_is_asked_for_only_where_the_schema_allows(server, connect):
    server.default = VALUE
    closed = ITEM | {"required": ["text", "minimum"], "additionalProperties": False}
    for schema in (closed, SCHEMA):
        ask(connect("openai"), schema=schema)
    assert [request.body["response_format"]["json_schema"]["strict"] for request in server.requests] == [True, False]


@pytest.mark.parametrize(
    ("provider", "path"),
    [("openai", "/v1/"), ("openai", "/v1/chat/completions"), ("openai", "/v1?api-version=1"), ("anthropic", "/v1")],
)
def test_the_url_may_be_written_in_any_usual_way(provider, path, server, connect):
    server.queue(VALUE)
    assert ask(connect(provider, llm_url=server.url + path)).value == VALUE


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"llm_provider": "ollama"}, "llm_provider"),
        ({"llm_model": ""}, "llm_model"),
        ({"llm_url": "localhost:11434"}, "llm_url"),
        ({"llm_url": "http://localhost:port"}, "llm_url"),
        ({"llm_timeout_seconds": 0}, "llm_timeout_seconds"),
        ({"llm_url": "", "llm_key_variable": ""}, "OPENAI_API_KEY"),
        ({"llm_key_variable": "UNSET_KEY"}, "UNSET_KEY"),
        ({"llm_key_variable": "BROKEN_KEY"}, "BROKEN_KEY"),
        ({"llm_key_variable": KEY}, "llm_key_variable"),
    ],
)
def test_unusable_settings_are_named(changes, cause, connect, monkeypatch):
    monkeypatch.setenv("BROKEN_KEY", f"{KEY}\nmore")
    with pytest.raises(InputError, match=cause) as caught:
        connect("openai", **changes)
    assert KEY not in str(caught.value)


def test_bedrock_takes_an_api_key_from_the_named_variable(server, connect, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    server.queue(VALUE)
    ask(connect("bedrock", llm_key_variable="MY_KEY"))
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert server.requests[0].path == f"/model/{mocks.MODEL}/converse"


def test_bedrock_says_what_it_lacks(connect, monkeypatch):
    assert "llm_region" in str(failure(connect("bedrock", llm_region="")))
    llm = connect("bedrock")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert "credentials" in str(failure(llm))
    monkeypatch.setenv("AWS_PROFILE", "absent")
    assert "ProfileNotFound" in str(failure(llm))
    monkeypatch.setitem(sys.modules, "boto3", None)
    with pytest.raises(InputError, match=r"EXTRAS=bedrock"):
        connect("bedrock")


@each_provider
def test_the_mock_rejects_a_malformed_request(provider, server, connect):
    request = connect(provider).provider.request(QUESTION)
    headers = {name: value for name, value in request.headers.items() if name != "Content-Length"}
    for change, status in (({"headers": {}}, "HTTP 40[13]"), ({"headers": headers, "body": b"{}"}, "HTTP 400")):
        with pytest.raises(LlmError, match=status):
            exchange(lambda change=change: replace(request, **change), 30, 1)


def test_bedrock_s_commonest_rejection_is_named(server, connect):
    server.queue(Raw(400))
    with pytest.raises(LlmError, match="inference profile"):
        exchange(lambda: connect("bedrock").provider.request(QUESTION), 30, 1)


def test_http_libraries_load_only_with_the_first_question():
    code = (
        "import sys; from dormouse.llm import configured; from dormouse.settings.values import Settings;"
        "configured(Settings(llm_provider='bedrock', llm_model='m'));"
        "assert not {'httpx2', 'boto3', 'botocore'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
