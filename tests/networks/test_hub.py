"""The hub's real client, against a model hub on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from neurochaos.networks.catalogue import VISION, WEIGHTS
from neurochaos.networks.files import DownloadError, network_file
from neurochaos.networks.pinning import pin_network
from neurochaos.networks.texts import embed_texts

COMMIT = "c" * 40


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    """It serves one tiny network under any name, or its `failure`: a status and a code."""
    folder = tiny.save_text_network(tmp_path / "served")
    hub = SimpleNamespace(
        folder=folder, failure=None, missing="EntryNotFound", asked=[], telemetry_was_off=[]
    )

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            hub.asked.append(self.path)
            hub.telemetry_was_off.append(constants.HF_HUB_DISABLE_TELEMETRY)
            path = folder / self.path.split("/", 5)[-1]
            status, code = hub.failure or ((200, "") if path.exists() else (404, hub.missing))
            content = path.read_bytes() if status == 200 else b""
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
        monkeypatch.setenv("NEUROCHAOS_CACHE", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield hub
        server.shutdown()


@pytest.mark.parametrize("missing", ["EntryNotFound", ""], ids=["hub", "mirror"])
def test_a_network_is_pinned_to_its_commit_and_then_needs_no_connection(hub, missing):
    hub.missing = missing
    network = pin_network("someone/tiny")
    assert (network.revision, network.hashes) == (COMMIT, pin_network(hub.folder).hashes)
    hub.asked.clear()
    assert pin_network("someone/tiny") == pin_network(f"someone/tiny@{COMMIT}") == network
    assert embed_texts(["a cat"], network, None).shape == (1, 3, 32)
    assert hub.asked == []


def test_telemetry_is_off_for_our_calls_alone(hub):
    pin_network("someone/tiny")
    assert set(hub.telemetry_was_off) == {True}
    assert constants.HF_HUB_DISABLE_TELEMETRY is False


def test_weights_that_we_cannot_run_are_not_downloaded(hub):
    (hub.folder / "config.json").write_text('{"model_type": "llama"}')
    with pytest.raises(ValueError, match="someone/tiny cannot be run: its architecture is llama"):
        pin_network("someone/tiny")
    assert all(path.endswith("config.json") for path in hub.asked)


@pytest.mark.parametrize(
    ("failure", "said"),
    [
        ((429, ""), "429 Too Many Requests"),
        ((407, ""), "407 Proxy Authentication Required"),
        ((404, "RepoNotFound"), "Repository Not Found"),
        ((404, ""), "404 Not Found"),
    ],
)
def test_a_failed_download_gives_the_clients_reason(hub, failure, said):
    hub.failure = failure
    with pytest.raises(DownloadError, match=rf"88 MB.*{said}.*--no-pretrained \(pretrained=False"):
        network_file(VISION, WEIGHTS, None)
    with pytest.raises(DownloadError, match=f"someone/tiny.*{said}"):
        pin_network("someone/tiny")


def test_offline_mode_is_named(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(DownloadError, match="HF_HUB_OFFLINE"):
        network_file(VISION, WEIGHTS, None)
