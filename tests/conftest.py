import os
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings

from neurochaos.networks.files import DownloadError, network_file

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference values."""
    folder = os.environ.get("NEUROCHAOS_DATA")
    if not folder:
        pytest.skip("NEUROCHAOS_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    """Keep the tests' embeddings out of the user's cache."""
    with mock.patch.dict(os.environ, NEUROCHAOS_CACHE=str(tmp_path_factory.mktemp("cache"))):
        yield


@pytest.fixture(scope="session")
def needs():
    """Download some networks. Outside CI, skip the test if the model hub cannot be reached."""

    def download(*networks):
        try:
            return [network_file(one, name, None) for one in networks for name in one.hashes]
        except DownloadError as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(error))

    return download


@pytest.fixture
def cluster():
    """A Dask client of two worker processes on loopback, which restart if they are killed."""
    distributed = pytest.importorskip("distributed")
    with (
        mock.patch.dict(os.environ),  # starting a worker sets thread limits there
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client
