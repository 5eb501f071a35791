"""One cache of converted models for each user, shared by all data folders."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path
lazy from huggingface_hub import hf_hub_download
lazy from tqdm import tqdm

from judge.core.errors import Unavailable
from judge.embedded.catalog import Model
lazy from judge.embedded.convert import convert

RETRY_AFTER_SECONDS = 60
_FILES = ("config.json", "tokenizer.json", "model.safetensors")

_lock = threading.Lock()
_installs: dict[Path, Future[Path]] = {}
_failed_at: dict[Path, float] = {}


def folder_of(model: Model) -> Path:
    root = os.environ.get("JUDGE_MODEL_CACHE") or user_cache_path("calibrated-judge", appauthor=False)
    return Path(root).expanduser() / f"{model.name}-{model.commit[:8]}"


def installed(model: Model) -> Future[Path]:
    """The model's folder, once it is there, or `Unavailable`.

    Callers share one attempt, and for a while its failure, so that a batch without a network ends quickly.
    """
    folder = folder_of(model)
    with _lock:
        if folder in _failed_at and time.monotonic() - _failed_at[folder] >= RETRY_AFTER_SECONDS:
            del _installs[folder], _failed_at[folder]
        if folder not in _installs:
            future = _installs[folder] = Future()
            future.set_running_or_notify_cancel()  # One caller that gives up must not cancel it for the rest.
            # A daemon, so that Ctrl+C does not wait for the download.
            threading.Thread(target=_settle, args=(future, model, folder), daemon=True).start()
        return _installs[folder]


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Say what to do about a model that is in the cache but does not load."""
    try:
        yield
    except Exception as error:  # The tokenizer raises nothing narrower.
        message = f"Could not load {folder.name}: {error}. Delete it from the model cache to download it again."
        raise Unavailable(message, code="model_unavailable") from error


def _settle(future: Future[Path], model: Model, folder: Path) -> None:
    try:
        if not folder.exists():
            _install(model, folder)
    except Exception as error:  # The network, the disk and the file format each have errors of their own.
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        message = (
            f"Could not download and prepare {model.repository} ({model.download_size}): {cause} "
            "Check the connection to the Hugging Face Hub and the free disk space, then try again."
        )
        _failed_at[folder] = time.monotonic()
        future.set_exception(Unavailable(message, code="model_unavailable"))
    else:
        future.set_result(folder)


def _install(model: Model, folder: Path) -> None:
    """Work beside the folder and rename at the end, so that a folder which exists is complete."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    print(f"Fetching {model.repository} ({model.download_size}), once, into {folder.parent}", file=sys.stderr)
    with FileLock(f"{folder}.lock"):
        if folder.exists():
            return
        work = Path(f"{folder}.partial")
        for abandoned in work.rglob("*.incomplete"):
            abandoned.unlink()
        # The hub's own bar hides itself off a terminal, where minutes of silence would look like a hang.
        bar: Any = partial(tqdm, leave=False, mininterval=0.2 if sys.stderr.isatty() else 15)
        for name in _FILES:
            hf_hub_download(model.repository, name, revision=model.commit, local_dir=work, tqdm_class=bar)
        print(f"Preparing {model.name}...", file=sys.stderr)
        converted = work / "converted"
        shutil.rmtree(converted, ignore_errors=True)
        converted.mkdir()
        convert(work, converted)
        converted.rename(folder)
        shutil.rmtree(work, ignore_errors=True)
