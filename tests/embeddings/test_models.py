"""The embedding model: the built-in one, and others by folder, repository or endpoint."""

import json
import os

import numpy as np
import pytest
from embedding_mocks import Endpoint, Hub, tiny_model
from harness import ask, eventually, learned, run, spawn
from processes import column, context, hook, logged_faults, prompt

from dormouse.embeddings import embedders, models
from dormouse.embeddings.choice import chosen
from dormouse.embeddings.embedder import MiniLM
from dormouse.embeddings.endpoint import Endpoint as Client
from dormouse.embeddings.folder import ModelFolder
from dormouse.embeddings.onnx import Network
from dormouse.model.errors import ModelError
from dormouse.resources import workers
from dormouse.settings import values
from dormouse.settings.home import Home

DATABASE = "Customer records are kept in PostgreSQL."
BY_MEANING = "which database engine"

pytestmark = pytest.mark.usefixtures("repo", "with_model")


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        choose(model="crowded", url=f"{server.url}/v1")
        yield server


def choose(**settings):
    for name, value in settings.items():
        run("config", f"embedding_{name}", value)


def settings():
    return values.load(Home.default(), {})


def found(query):
    return [hit["text"] for hit in ask("search", query)]


def model_check(status=0):
    return next(
        check for check in json.loads(run("doctor", "--json", status=status).stdout) if check["name"] == "model"
    )


def test_each_token_knows_its_whole_word():
    model, text = MiniLM(), "Use PNPM, not npm."

    words = model.words(text)

    assert len(words) == len(model.embed(text).tokens) > 6
    assert list(dict.fromkeys(words)) == ["use", "pnpm", ",", "not", "npm", "."]
    assert model.words("") == []


def test_a_recent_text_is_not_read_again(monkeypatch):
    model, runs, read = MiniLM(), [], Network.run
    monkeypatch.setattr(Network, "run", lambda *given: runs.append(1) or read(*given))

    assert model.embed("Run the tests.").phrasing.shape == (4, 384)
    model.embed_all(["Run the tests.", "run the  tests."])

    assert runs == [1]


def test_a_text_has_the_same_vectors_alone_and_in_bulk():
    model, texts = MiniLM(), ["Use pnpm.", "", "The staging database is reset every night, at three."]

    for text, made in zip(texts, model.embed_all(texts), strict=True):
        assert np.array_equal(made.vector, model.embed(text).vector)
        assert np.array_equal(made.tokens, model.embed(text).tokens)


def test_a_folders_model_takes_over_and_status_follows_the_rebuild(repo, tmp_path):
    run("remember", DATABASE, "--kind", "fact")
    run("consolidate")
    tiny_model(tmp_path / "tiny")
    choose(model=tmp_path / "tiny")
    assert (ask("status")["model"], found("postgresql")) == ("missing", [DATABASE])

    assert model_check()["detail"] == f"{tmp_path / 'tiny'}; texts embedded: 0, waiting: 2"
    assert "2 texts to embed (0% done)" in run("status").stdout
    assert ask("consolidate")["embedded"] == 2

    assert [ask("status")[name] for name in ("model", "embedded", "unembedded")] == ["ready", 2, 0]
    assert found("postgresql") == [DATABASE]
    tiny_model(tmp_path / "tiny", seed=1)
    assert ask("consolidate")["embedded"] == 2
    assert DATABASE in repo.session(start=False).prompt(DATABASE)


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({}, lambda rows: rows.mean(axis=0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda rows: rows[0]),
        ({"pooling_mode_max_tokens": True}, lambda rows: rows.max(axis=0)),
        ({"pooling_mode": "lasttoken"}, lambda rows: rows[-1]),
    ],
)
def test_a_folders_pooling_length_and_prefixes_are_honoured(tmp_path, config, pool):
    files = {"1_Pooling/config.json": config, "sentence_bert_config.json": {"max_seq_length": 6}}
    table = tiny_model(tmp_path / "tiny", files)
    choose(model=tmp_path / "tiny", query_prefix="query: ")
    model, ids = ModelFolder(chosen(settings()), tmp_path / "tiny"), MiniLM().pieces

    read = model.read("red green blue", is_query=True)

    assert np.allclose(read.vector, pool(table[ids("[CLS] query: red green [SEP]")]))
    assert np.array_equal(read.tokens, table[ids("red green")])
    assert model.words("red green blue") == ["red", "green"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "onnx/model.onnx").unlink(), "has no ONNX weights"),
        (lambda folder: (folder / "onnx/model.onnx").write_text("<html>"), "cannot be loaded"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokenizer.json"),
        (lambda folder: tiny_model(folder, given="pixel_values"), "is no text encoder"),
        (lambda folder: tiny_model(folder, {"1_Pooling/config.json": {"pooling_mode": "odd"}}), "unknown pooling"),
        (lambda folder: folder.rename(folder.with_name("moved")), "does not exist"),
        (lambda _: choose(model="../tiny"), "or an absolute path"),
        (lambda _: choose(url="localhost:11434"), "must be an http or https address"),
    ],
)
def test_a_model_that_cannot_be_used_is_named_and_costs_no_vectors(tmp_path, spoil, cause):
    run("remember", DATABASE, "--kind", "fact")
    tiny_model(tmp_path / "tiny")
    choose(model=tmp_path / "tiny")
    spoil(tmp_path / "tiny")

    assert cause in run("consolidate").stderr

    assert found("postgresql") == [DATABASE]
    choose(model="", url="")
    assert found(BY_MEANING) == [DATABASE]


def test_a_repository_is_downloaded_once_and_a_checkout_cannot_stand_in_for_it(repo, tmp_path):
    tiny_model(tmp_path / "served", {"1_Pooling/config.json": {}, "pytorch_model.bin": 0})
    tiny_model(repo.root / "acme" / "tiny", given="pixel_values")
    run("remember", DATABASE, "--kind", "fact")
    choose(model="acme/tiny")
    with Hub("acme/tiny", tmp_path / "served") as hub:
        env = os.environ | {"HF_ENDPOINT": hub.url, "NO_PROXY": "127.0.0.1"}
        assert spawn("consolidate", env=env).stderr == b"Downloading acme/tiny (once).\n"
        missing = spawn("consolidate", env=env | {"DORMOUSE_EMBEDDING_MODEL": "acme/tinny"})

    assert b"the model hub has no public repository or file of that name" in missing.stderr
    assert set(hub.fetched) == {"tokenizer.json", "1_Pooling/config.json", "onnx/model.onnx"}
    assert (run("consolidate").stderr, ask("status")["embedded"], model_check()["detail"]) == ("", 2, "acme/tiny")


def test_no_file_of_a_checkout_and_no_projects_table_chooses_the_model(repo, home):
    setting = 'embedding_url = "http://127.0.0.1:1/v1"\n'
    repo.commit(dict.fromkeys(("config.toml", ".dormouse/config.toml", ".dormouse.toml"), setting))
    home.mkdir()
    (home / "config.toml").write_text(f"[projects.'{repo.root}']\n{setting}")

    assert (ask("config")["embedding_url"], ask("status")["model_name"]) == ("", models.NAME)
    assert "embedding_url (in a project's table)" in run("doctor").stdout
    assert "cannot be set with --here" in run("config", "embedding_model", "a/b", "--here", status=2).stderr


def test_an_endpoints_crowded_cosines_are_brought_onto_our_scale(repo, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-consent")
    choose(query_prefix="query:", text_prefix="passage:")
    run("remember", DATABASE, "--kind", "fact")
    run("consolidate")

    assert found(BY_MEANING) == [DATABASE]
    assert found("marmalade sandwiches") == []
    assert DATABASE in repo.session(start=False).prompt("Which database holds the customers' data?")
    assert not repo.session(start=False).prompt("Centre the logo in the page header.")
    assert {f"passage: {DATABASE}", f"query: {BY_MEANING}"} <= set(endpoint.texts)
    assert not any("Authorization" in headers for headers, _ in endpoint.requests)
    model = embedders.load(settings())
    assert (len(model.embed(DATABASE).tokens), model.words(DATABASE)) == (0, [])


def test_an_endpoint_gets_its_key_and_no_secret(endpoint, monkeypatch):
    choose(key_variable="VECTOR_KEY")
    assert "The variable VECTOR_KEY must hold the endpoint's key" in model_check(status=1)["detail"]
    monkeypatch.setenv("VECTOR_KEY", "key-4f9a")
    token = "ghp_" + "Zx81kQ0pLm3v" * 3

    Client(chosen(settings()), 30).read(f"who uses {token}", is_query=True)

    [(headers, asked)] = endpoint.requests
    assert headers["Authorization"] == "Bearer key-4f9a"
    assert asked == {"model": "crowded", "input": ["who uses [redacted]"]}


def test_an_endpoint_gets_many_texts_at_once_and_fewer_or_shorter_if_it_refuses(endpoint):
    client, texts = Client(chosen(settings()), 30), ["one", "", "three " * 100, "four"]
    whole = client.read_all(texts, is_query=False)
    assert len(endpoint.requests) == 1
    endpoint.most_texts, endpoint.longest = 2, 200

    parts = client.read_all(texts, is_query=False)

    assert [np.array_equal(a.vector, b.vector) for a, b in zip(whole, parts, strict=True)] == [True, True, False, True]


@pytest.mark.parametrize("fault", [503, 401, b"<html>", b'{"data": []}', b'{"data": [{"embedding": [NaN]}]}'])
def test_a_bad_answer_is_a_plain_error_and_the_next_caller_does_not_wait(endpoint, fault):
    client, endpoint.fault = Client(chosen(settings()), 30), fault

    for _ in range(2):
        with pytest.raises(ModelError, match=r"The embedding endpoint at 127\.0\.0\.1"):
            client.read(DATABASE, is_query=False)

    assert len(endpoint.requests) == 1


@pytest.mark.parametrize("was_ever_up", [True, False])
def test_while_an_endpoint_is_down_all_is_learned_and_keywords_serve(repo, endpoint, was_ever_up):
    if was_ever_up:
        run("consolidate")
    endpoint.fault = 503
    run("remember", DATABASE, "--kind", "fact")
    with repo.session() as session:
        session.prompt("We always use pnpm here, never npm.")

    assert len(learned()) == 2
    assert found("postgresql") == [DATABASE]
    assert DATABASE in repo.session(start=False).prompt("Are customer records kept in PostgreSQL?")
    assert "HTTP 503" in model_check(status=1)["detail"]
    endpoint.fault = None
    assert (run("consolidate").stderr, ask("status")["unembedded"]) == ("", 0)
    assert DATABASE in found(BY_MEANING)


def test_vectors_are_rebuilt_when_a_server_swaps_its_model(endpoint):
    run("remember", DATABASE, "--kind", "fact")
    assert [ask("consolidate")["embedded"] for _ in range(2)] == [2, 0]

    endpoint.width = 200

    assert (found(BY_MEANING), found("postgresql")) == ([], [DATABASE])
    assert ask("consolidate")["embedded"] == 2
    assert found(BY_MEANING) == [DATABASE]


def test_a_running_worker_follows_the_setting_there_and_back_and_outlasts_a_hung_endpoint(monkeypatch):
    def is_told(text):
        return DATABASE in context(hook(prompt(text, session=os.urandom(4).hex()), variables=unheard))

    def has_rebuilt(model):
        stored = column("SELECT value FROM facts WHERE name = 'model'")
        return stored[0].startswith(model) and not ask("status")["unembedded"]

    unheard = {"DORMOUSE_CAPTURE": "off"}
    run("remember", DATABASE, "--kind", "fact")
    monkeypatch.delenv("DORMOUSE_WORKER")
    worker = workers.start(Home.default())
    try:
        with Endpoint() as endpoint:
            (Home.default().config).write_text(f'[embedding]\nmodel = "crowded"\nurl = "{endpoint.url}/v1"\n')
            eventually(lambda: has_rebuilt("crowded at") and found(BY_MEANING) == [DATABASE])
            # The child prepares the model and rebuilds. The worker takes the model up at its next look.
            eventually(lambda: is_told("Do customers live in PostgreSQL?") and "Do customers" in str(endpoint.texts))
            endpoint.fault = "hang"
            assert is_told("Are customer records kept in PostgreSQL?")
            assert "Are customer records kept in PostgreSQL?" in endpoint.texts
            Home.default().config.unlink()
            eventually(lambda: has_rebuilt(models.NAME) and found(BY_MEANING) == [DATABASE])
        assert (workers.pid(Home.default(), 60), logged_faults()) == (worker, [])
    finally:
        workers.stop(Home.default())
