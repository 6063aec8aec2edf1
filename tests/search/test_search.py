"""Search takes any text, by keyword from the start and by meaning once the model has arrived."""

import json
import os
import socket
import time
from dataclasses import asdict, replace

import pytest
from harness import ask, run, spawn, workspace

import dormouse
from dormouse.embeddings import models
from dormouse.embeddings.embedder import MiniLM
from dormouse.similarity.vectors import embed_events, embed_memories

pytestmark = pytest.mark.both_engines

DATABASE = "Customer records are stored in PostgreSQL."
BY_MEANING = "which database do we use"


def say(repo, *texts, **fields):
    chat = repo.root.parent / f"chat-{len(list(repo.root.parent.iterdir()))}.jsonl"
    lines = ({"session": chat.stem, "role": "user", "text": text, **fields} for text in texts)
    chat.write_text("".join(json.dumps(line) + "\n" for line in lines))
    run("import", chat)


def found(query, *options):
    return [hit["text"] for hit in ask("search", query, *options)]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("pre-commit", "The pre-commit hook is slow."),
        ("C++", "The engine is in C++ now."),
        ("C#", "The tools are in C# now."),
        ("x:y", "The ratio x:y is fixed."),
        ('"unclosed', "An unclosed quote broke the build."),
        ("NOT", "It is not ready."),
        ("NEAR(harbour", "We met by the harbour."),
        ("harb* OR ^harbour", "We met by the harbour."),
        ("'; DROP TABLE events; --", "The table is gone."),
        ("null\0byte", "A byte was lost."),
        ("half\ud800 pair", "Half a pair was sent."),
        ("--force", "Someone pushed with --force."),
        ("-rf", "Someone ran rm -rf there."),
        ("user id", "Call getUserById first."),
        ("get_user_by_id", "Call getUserById first."),
        ("getuserbyid", "Call getUserById first."),
        ("migrating", "The migrations ran."),
        ("cafe", "Wir treffen uns im Café."),
        ("ПАРОЛЬ", "Где пароль?"),
        ("数据库", "我们的数据库在上海。"),
        ("部署", "周五不要部署。"),
        ("デプロイ", "金曜日にはデプロイしないでください。"),
        ("東京", "サーバーは東京にあります。"),
    ],
)
def test_any_query_is_text(repo, query, text):
    say(repo, "Plain C code compiles.", text, "今天天气很好。")
    assert found(query)[:1] == [text]


@pytest.mark.parametrize(
    "query", ["", " ", "\0", '"', "*", "()", "-", "🙂", "word " * 50_000], ids=lambda q: ascii(q[:9])
)
def test_a_query_with_nothing_to_match_finds_nothing(repo, query):
    say(repo, DATABASE)
    assert found(query) == []


def test_hostile_text_is_safe_for_the_model_too(repo, with_model):
    run("remember", DATABASE, "--kind", "fact")
    assert found("PostgreSQL \0 \ud800 " + "数" * 5000) in ([DATABASE], [])


def test_the_model_finds_by_meaning_what_keywords_cannot(repo, with_model, monkeypatch):
    run("remember", DATABASE, "--kind", "fact")
    run("remember", "The logo is teal.", "--kind", "fact")
    say(repo, "My dog was sick all night.")
    run("consolidate")

    assert found(BY_MEANING) == [DATABASE]
    assert found("ill puppy")[0] == "My dog was sick all night."
    monkeypatch.setenv("DORMOUSE_EMBEDDINGS", "off")
    assert found(BY_MEANING) == []


@pytest.mark.sqlite_only
def test_keywords_serve_while_the_model_cannot_be_downloaded(repo, monkeypatch):
    monkeypatch.delenv("DORMOUSE_EMBEDDINGS")
    run("remember", DATABASE, "--kind", "fact")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}
        done = spawn("consolidate", env=os.environ | hub)

    assert done.returncode == 0
    started, failed = done.stderr.decode().splitlines()
    assert started == "Downloading Xenova/all-MiniLM-L6-v2 (24 MB, once)."
    assert "could not be downloaded: the model hub cannot be reached" in failed
    assert failed.endswith("Search uses keywords until `dormouse consolidate` fetches it.")
    assert found("postgresql") == [DATABASE]
    assert ask("status")["model"] == "missing"


def test_what_was_stored_before_the_model_arrived_is_embedded_after(repo, request):
    run("remember", DATABASE, "--kind", "fact")
    request.getfixturevalue("with_model")
    assert found("postgresql") == [DATABASE]

    run("consolidate")

    assert found(BY_MEANING) == [DATABASE]
    assert ask("status")["unembedded"] == 0


class OtherModel(MiniLM):
    name = "another/model"

    def embed(self, text):
        usual = super().embed(text)
        return replace(usual, vector=usual.vector[:64], tokens=usual.tokens[:, :64])


def test_another_models_vectors_are_not_used_and_are_rebuilt(repo, with_model):
    run("remember", DATABASE, "--kind", "fact")
    with workspace() as space:
        embed_memories(space.store, OtherModel())
        embed_events(space.store, OtherModel())
        assert (space.store.vectors.model, space.store.vectors.backlog()) == ("another/model", 0)
        assert (found(BY_MEANING), found("postgresql")) == ([], [DATABASE])

        assert ask("consolidate")["embedded"] == 2

        assert space.store.vectors.model == models.NAME
    assert found(BY_MEANING) == [DATABASE]


def test_as_of_finds_what_had_been_said_by_the_end_of_that_day(repo):
    say(repo, "Is the queue slow?", time="2024-03-14T12:00:00")
    say(repo, "Is the queue fast?", time="2024-03-15T12:00:00")

    assert found("queue", "--as-of", "2024-03-13") == []
    assert found("queue", "--as-of", "2024-03-14T11:00") == []
    assert found("queue", "--as-of", "2024-03-14") == ["Is the queue slow?"]
    assert "write it as 2026-03-14" in run("search", "queue", "--as-of", "3/4/2024", status=2).stderr


def test_as_of_finds_a_memory_that_has_since_been_superseded(repo):
    with dormouse.open() as memory:
        old = memory.report("The queue runs on Redis.")
        then = time.time()
        new = memory.contradict(old.id, "The queue runs on Kafka.")

    def held(*options):
        return [hit["id"] for hit in ask("search", "queue", *options) if hit["type"] == "memory"]

    assert (held("--as-of", "2024-03-01"), held("--as-of", then), held()) == ([], [old.id], [new.id])


def test_a_hit_has_the_same_promised_fields_in_the_command_and_in_python(repo):
    rule = "Always use pnpm in this repo, never npm."
    say(repo, rule, session="monday", id="m-1", time="2024-03-14T12:00:00Z")
    run("consolidate")

    hits = ask("search", "pnpm")

    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    said = [hit for hit in hits if hit["text"] == rule]
    assert [(hit["type"], hit["session"], hit["source_id"], hit["time"]) for hit in said] == [
        ("memory", "monday", "m-1", "2024-03-14T12:00:00+00:00"),
        ("event", "monday", "m-1", "2024-03-14T12:00:00+00:00"),
    ]
    with dormouse.open() as memory:
        assert [asdict(hit) for hit in memory.search("pnpm")] == hits
        assert [hit.id for hit in memory.search("pnpm", limit=1)] == [hits[0]["id"]]


def test_remembered_words_are_one_hit_with_no_session(repo):
    id = ask("remember", DATABASE)["id"]
    assert [(hit["id"], hit["session"], hit["source_id"]) for hit in ask("search", "postgresql")] == [(id, None, None)]


def test_a_crowded_project_does_not_push_out_anothers_hits(repo, tmp_path):
    other = repo.create(tmp_path / "other")
    run("remember", DATABASE, cwd=other.root)
    say(repo, *(f"PostgreSQL {number}" for number in range(300)))

    with dormouse.open(other.root) as memory:
        assert [hit.text for hit in memory.search("postgresql")] == [DATABASE]
    assert len(found("postgresql", "--limit", "250")) == 250


def test_an_open_client_sees_what_hooks_capture_later(repo):
    with dormouse.open() as memory:
        assert memory.search("postgresql") == []
        repo.session().prompt(DATABASE)
        assert [hit.text for hit in memory.search("postgresql")] == [DATABASE]


def test_a_project_must_be_a_folder(tmp_path):
    with pytest.raises(dormouse.DormouseError, match="is not a folder"):
        dormouse.open(tmp_path / "nowhere")


def test_only_the_promised_names_are_public():
    names = {}
    exec("from dormouse import *", names)

    assert sorted(names.keys() - {"__builtins__"}) == dormouse.__all__
    assert not hasattr(dormouse, "Workspace")


def test_an_agents_markdown_is_embedded_as_its_opening_words_and_other_text_as_it_is(repo, with_model):
    marked, read = "## Done\n\n| **File** | `src/job_queue.py` |\n|---|---|\nIt takes 1.5 s, at 9:30.", set()
    plain = "A well-kept (and old) garden."

    class Listening(MiniLM):
        def embed(self, text):
            read.add(text)
            return super().embed(text)

    say(repo, marked, "```", "`word` " * 200, plain, role="assistant")
    say(repo, marked)
    with workspace() as space:
        embed_events(space.store, Listening())

    assert read == {
        "Done File src job queue py It takes 1.5 s, at 9:30.",
        "```",
        " ".join(["word"] * 128),
        plain,
        marked,
    }
