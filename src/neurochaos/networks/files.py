"""Find a network's files, on the model hub or in a folder, and check them against their hashes."""

import hashlib
import os
from functools import cache
from pathlib import Path, PureWindowsPath

from neurochaos.networks.catalogue import Network
from neurochaos.networks.hub import download


class DownloadError(ValueError):
    """The model hub did not give us a network."""


def networks_folder(pretrained: bool | str | os.PathLike[str]) -> Path | None:
    """The folder of networks that the option `pretrained` names, or None for the model hub."""
    if pretrained is False:
        raise ValueError(
            "This model or kind needs a pretrained network: leave out --no-pretrained "
            "(pretrained=False), or learn a new model with it."
        )
    return None if pretrained is True else Path(pretrained).expanduser().absolute()


def network_file(network: Network, name: str, folder: Path | None) -> Path:
    """One file of the network, checked against its hash. `folder` may hold a copy of it."""
    path = find_file(network, name, folder)
    if path is None and network.is_folder:
        raise ValueError(
            f"The model's network has no {name} in {_home(network, folder)}: put it back, or name "
            f"the folder that now holds {_short_name(network)} with --networks (pretrained=)."
        )
    if path is None and folder is not None:
        raise ValueError(
            f"There is no {folder / _short_name(network) / name}: copy it there from "
            f"huggingface.co/{network.name}, or work without a network with --no-pretrained "
            "(pretrained=False)."
        )
    if path is None:
        raise _download_error(network, f"It has no {name} at revision {network.revision}")
    if file_hash(path) == network.hashes[name]:
        return path
    if network.is_folder:
        raise ValueError(
            f"{path} has changed since the model learned with it: put back the network as it "
            "was, or learn a new model."
        )
    raise ValueError(
        f"{path.resolve()} is damaged, or is not the {name} of {network.name} at "
        f"revision {network.revision}: delete it and download it again."
    )


def find_file(network: Network, name: str, folder: Path | None) -> Path | None:
    """One file of the network, unchecked, or None if there is no such file."""
    if (home := _home(network, folder)) is not None:
        return home / name if (home / name).is_file() else None
    try:
        return download(network.name, network.revision, name)
    except Exception as error:  # the client has many errors, with no common base
        raise _download_error(network, f"{type(error).__name__}: {error}") from error


def file_hash(path: Path) -> str:
    """The file's SHA-256. It is read again only if it has been written since."""
    status = path.stat()
    return _hash(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@cache
def _hash(path: Path, version: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _home(network: Network, folder: Path | None) -> Path | None:
    """The folder that has the network's files, or None for the model hub."""
    copy = None if folder is None else folder / _short_name(network)
    if network.is_folder and not (copy and copy.is_dir()):
        return Path(network.name)
    return copy


def _short_name(network: Network) -> str:
    """The name's last part. Either slash divides it, as a model may come from another system."""
    return PureWindowsPath(network.name).name


def _download_error(network: Network, reason: str) -> DownloadError:
    size = f" ({network.megabytes} MB)" if network.megabytes else ""
    return DownloadError(
        f"The network {network.name}{size} could not be downloaded. "
        f"{' '.join(reason.split()).rstrip('.')}. Name a folder that holds it with --networks, "
        "or work without it with --no-pretrained (pretrained=False)."
    )
