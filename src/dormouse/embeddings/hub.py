"""A model's one download from the hub. It is kept as it came, so a later revision never changes its vectors."""

from pathlib import Path

from dormouse.embeddings import models
from dormouse.embeddings.choice import ModelChoice
from dormouse.embeddings.folder import LIMITS, POOLING, TOKENIZER, weights_among
from dormouse.files.folders import StagingFolder
from dormouse.model.errors import ModelError


def download(choice: ModelChoice, *, show_progress: bool) -> None:
    """The folder takes its place only when it is whole."""
    repository, weights, folder = choice.repository, choice.weights, choice.download
    with models.hub(repository, show_progress=show_progress):
        from huggingface_hub import hf_hub_download, model_info

        found = model_info(repository, token=False, timeout=30)
        files = [file.rfilename for file in found.siblings or ()]
        weights = weights or weights_among(files, "it")
        if weights not in files:
            raise ModelError(f"it has no {weights}")
        # Large weights lie beside their graph, in `model.onnx_data`.
        wanted = [file for file in files if file in (TOKENIZER, POOLING, LIMITS) or file.startswith(weights)]
        folder.parent.mkdir(parents=True, exist_ok=True)
        with StagingFolder(folder.parent) as scratch:
            fresh = Path(scratch, "model")
            for file in wanted:
                hf_hub_download(repository, file, revision=found.sha, local_dir=fresh, token=False)
            if not folder.exists():
                fresh.replace(folder)
