"""The optional neural recogniser of people and organisations: its files, and their one download."""

import hashlib
import shutil
from pathlib import Path

from dormouse.embeddings import models
from dormouse.entities.names.contract import Recogniser
from dormouse.entities.names.recognition import Bert
from dormouse.files.folders import StagingFolder
from dormouse.model.errors import ModelError
from dormouse.settings.home import model_cache

REPOSITORY = "dslim/bert-base-NER"
REVISION = "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"
_FILES = {
    "vocab.txt": (213_450, "eeaa9875b23b04b4c54ef759d03db9d1ba1554838f8fb26c5d96fa551df93d02"),
    "model.safetensors": (433_292_294, "b04492186cfb45a64908487a17a9f8d6ddec3a403ef39db5bca688f0fa702a34"),
}
SIZE = sum(size for size, _ in _FILES.values())


def folder() -> Path:
    return model_cache() / f"{REPOSITORY.replace('/', '--')}@{REVISION[:8]}"


def is_installed() -> bool:
    return all(map(_is_present, _FILES))


def installed() -> Recogniser | None:
    """It is never downloaded unasked."""
    return Bert(folder()) if is_installed() else None


def download(*, show_progress: bool = False) -> None:
    """Fetch what is missing or cut off. A file takes its place only once its checksum is right."""
    for name in [name for name in _FILES if not _is_present(name)]:
        with models.hub(REPOSITORY, show_progress=show_progress):
            folder().mkdir(parents=True, exist_ok=True)
            with StagingFolder(folder()) as scratch:
                _fetch(name, scratch).replace(folder() / name)


def remove() -> None:
    try:
        shutil.rmtree(folder())
    except FileNotFoundError:
        pass
    except OSError as error:
        raise ModelError(f"{folder()} could not be removed: {error.strerror}.") from error


def _is_present(name: str) -> bool:
    path = folder() / name
    return path.is_file() and path.stat().st_size == _FILES[name][0]


def _fetch(name: str, scratch: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    get_hf_file_metadata(hf_hub_url(REPOSITORY, name, revision=REVISION), token=False)  # It fails at once offline.
    path = Path(hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=scratch, token=False))
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != _FILES[name][1]:
            raise ValueError(f"{name} has the wrong checksum")
    return path
