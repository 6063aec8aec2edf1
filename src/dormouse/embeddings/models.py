"""The built-in embedding model's files: which they are, where they lie, and their one download."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dormouse.files.folders import StagingFolder
from dormouse.model.errors import ModelError
from dormouse.settings.home import model_cache

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
NAME = f"{REPOSITORY}@{REVISION[:8]}"
_BAR = "  [{bar:36}] {percentage:3.0f}% of {total_fmt}B  {remaining}"


@dataclass(frozen=True, slots=True)
class ModelFile:
    name: str
    size: int
    sha256: str

    @property
    def path(self) -> Path:
        return model_cache().joinpath(NAME.replace("/", "--"), self.name.rpartition("/")[2])

    @property
    def is_present(self) -> bool:
        try:
            return os.path.getsize(self.path) == self.size
        except OSError:
            return False

    def matches(self, path: Path) -> bool:
        return hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


WEIGHTS = ModelFile(
    "onnx/model_quantized.onnx", 22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
)
TOKENIZER = ModelFile("tokenizer.json", 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0")


def is_downloaded() -> bool:
    return WEIGHTS.is_present and TOKENIZER.is_present


def remove_damaged() -> list[Path]:
    """Those whose checksum is wrong, so that they are fetched again."""
    damaged = [file.path for file in (TOKENIZER, WEIGHTS) if file.path.exists() and not file.matches(file.path)]
    for path in damaged:
        path.unlink()
    return damaged


def download(*, show_progress: bool = False) -> None:
    """Fetch what is missing or cut off. A file takes its place only once its checksum is right."""
    for file in (TOKENIZER, WEIGHTS):
        if file.is_present:
            continue
        with hub(REPOSITORY, show_progress=show_progress):
            file.path.parent.mkdir(parents=True, exist_ok=True)
            with StagingFolder(file.path.parent) as scratch:
                _fetch(file, scratch).replace(file.path)


@contextmanager
def hub(repository: str, *, show_progress: bool) -> Iterator[None]:
    """The hub's client is imported inside this, since it reads its variables then."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # Plain HTTP keeps no second cache, and logs nothing.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "0" if show_progress else "1")
    os.environ.setdefault("TQDM_BAR_FORMAT", _BAR)  # The client's own is mostly a cut-off address.
    try:
        yield
    except Exception as error:  # The hub's client raises errors of several libraries.
        raise ModelError(f"{repository} could not be downloaded: {_cause(error)}.") from error


def _cause(error: Exception) -> str:
    said = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
    if type(error).__name__ == "OfflineModeIsEnabled":
        return "HF_HUB_OFFLINE is set"
    if getattr(getattr(error, "response", None), "status_code", 0) in (401, 403, 404):
        return "the model hub has no public repository or file of that name"
    is_unreachable = type(error).__name__ in ("ConnectError", "ConnectTimeout", "ReadTimeout", "ProxyError")
    return f"the model hub cannot be reached ({said})" if is_unreachable else said


def _fetch(file: ModelFile, folder: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    # With no network the download itself retries for half a minute, and this does not.
    get_hf_file_metadata(hf_hub_url(REPOSITORY, file.name, revision=REVISION), token=False)
    path = Path(hf_hub_download(REPOSITORY, file.name, revision=REVISION, local_dir=folder, token=False))
    if not file.matches(path):
        raise ValueError(f"{file.name} has the wrong checksum")
    return path
