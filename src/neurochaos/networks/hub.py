"""Ask the model hub for a file, with no account and with its client's telemetry off."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path

from neurochaos.networks.catalogue import CONFIG

_LARGE_BYTES = 10_000_000  # a download that takes long enough to be announced
_one_download = threading.Lock()


def download(repository: str, revision: str, name: str) -> Path | None:
    """The file in the hub's cache, or None if the repository is known to have no such file.

    A file that is in the cache needs no connection.
    """
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(repository, name, revision=revision)
    if cached is not None:
        return Path(cached) if isinstance(cached, str) else None

    from huggingface_hub.errors import HfHubHTTPError, RemoteEntryNotFoundError

    try:
        with _without_telemetry():
            # This fails at once and says why, where a download would retry for half a minute.
            # A missing file is left to the download, which notes in the cache that it is missing.
            with suppress(RemoteEntryNotFoundError):
                address = hub.hf_hub_url(repository, name, revision=revision)
                size = hub.get_hf_file_metadata(address, token=False).size or 0
                if size >= _LARGE_BYTES:
                    print(f"Downloading {repository} ({size / 1e6:.0f} MB), once.", file=sys.stderr)
            return Path(hub.hf_hub_download(repository, name, revision=revision, token=False))
    except HfHubHTTPError as error:
        # A mirror does not say what it lacks. If it gave us this revision before, it is the file.
        is_known = isinstance(
            hub.try_to_load_from_cache(repository, CONFIG, revision=revision), str
        )
        if error.response.status_code == HTTPStatus.NOT_FOUND and is_known:
            return None
        raise


@contextmanager
def _without_telemetry() -> Iterator[None]:
    """The client has one switch for the whole process, so the user's setting is put back."""
    from huggingface_hub import constants

    with _one_download:
        setting = constants.HF_HUB_DISABLE_TELEMETRY
        constants.HF_HUB_DISABLE_TELEMETRY = True
        try:
            yield
        finally:
            constants.HF_HUB_DISABLE_TELEMETRY = setting
