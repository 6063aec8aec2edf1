# mypy: disable-error-code="import-not-found"
"""What runs in MemPalace's environment: `model`, `file PALACE` or `search PALACE`."""

import json
import sys
from pathlib import Path

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("onnx/model.onnx", "config.json", "special_tokens_map.json", "tokenizer_config.json", "tokenizer.json")
BATCH = 2000


def fetch_model() -> None:
    """The float32 MiniLM that Chroma would fetch from its own bucket, taken from the hub that Dormouse uses."""
    from chromadb.utils.embedding_functions import ONNXMiniLM_L6_V2 as Default
    from huggingface_hub import hf_hub_download

    folder = Path(Default.DOWNLOAD_PATH, Default.EXTRACTED_FOLDER_NAME)
    for name in (*FILES, "vocab.txt"):
        fetched = Path(hf_hub_download(MODEL, name, revision=REVISION, local_dir=folder, token=False))
        fetched.replace(folder / fetched.name)


def file_drawers(palace: str) -> None:
    """It embeds them itself, unless their vectors are given."""
    import numpy as np
    from mempalace.palace import get_collection

    drawers, given = json.loads(Path(palace, "drawers.json").read_text("utf-8")), Path(palace, "vectors.npy")
    collection, vectors = get_collection(palace), np.load(given) if given.exists() else None
    for start in range(0, len(drawers), BATCH):
        sessions, texts = zip(*drawers[start : start + BATCH], strict=True)
        collection.add(
            ids=[str(start + place) for place in range(len(texts))],
            documents=list(texts),
            metadatas=[{"wing": "chats", "room": "general", "source_file": f"{name}.json"} for name in sessions],
            embeddings=None if vectors is None else vectors[start : start + BATCH].tolist(),
        )


def search(palace: str) -> None:
    from mempalace.searcher import search_memories

    for query, limit in map(json.loads, sys.stdin):
        hits = search_memories(query, palace, n_results=limit)["results"]
        print(json.dumps([(hit["source_file"], hit["text"]) for hit in hits]), flush=True)


if __name__ == "__main__":
    job, *arguments = sys.argv[1:]
    fetch_model() if job == "model" else {"file": file_drawers, "search": search}[job](*arguments)
