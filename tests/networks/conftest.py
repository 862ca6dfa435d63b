import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def tiny():
    """What `tiny_networks.py` defines. Tests cannot import their neighbours."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("tiny_networks.py"))))
