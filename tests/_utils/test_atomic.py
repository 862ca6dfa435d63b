import os

import pytest

from neurochaos._utils.atomic import atomic_folder, atomic_write
from neurochaos.io.outputs import free_name


@pytest.fixture(params=["nameless", "named"])
def old(request, tmp_path, monkeypatch):
    if request.param == "named":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    (tmp_path / "old").write_bytes(b"old")
    return tmp_path / "old"


def test_a_failure_leaves_the_old_file_and_nothing_else(old):
    with pytest.raises(KeyboardInterrupt), atomic_write(old) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert {path.name: path.read_bytes() for path in old.parent.iterdir()} == {"old": b"old"}


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_replaced_file_keeps_its_mode_and_its_links(old):
    old.chmod(0o600)
    (link := old.with_name("link")).symlink_to(old)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (old.read_bytes(), old.stat().st_mode & 0o777, link.is_symlink()) == (
        b"new",
        0o600,
        True,
    )


@pytest.mark.skipif(os.name != "posix", reason="needs owners and modes")
def test_what_was_private_stays_private_and_its_owners(old):
    def access():
        return [(path.stat().st_mode, path.stat().st_uid, path.stat().st_gid) for path in paths]

    (folder := old.with_name("set")).mkdir(0o700)
    (folder / "part").touch(0o640)
    paths = [old, folder, folder / "part"]
    for path in paths if os.geteuid() == 0 else []:
        os.chown(path, 1234, 5678)
    before = access()
    with atomic_write(old), atomic_folder(folder) as draft:
        (draft / "part").touch()
    assert access() == before


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    for name in ("first", "second"):
        with atomic_folder(tmp_path / "set") as folder:
            (folder / name).touch()
    with pytest.raises(ValueError), atomic_folder(tmp_path / "set") as folder:
        (folder / "third").touch()
        raise ValueError
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["second", "set"]


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("a.CSV", "a.labelled.CSV", "a.labelled.2.CSV"),
        ("v1.2.tsv.gz", "v1.2.labelled.tsv.gz", "v1.2.labelled.2.tsv.gz"),
        ("data", "data.labelled", "data.labelled.2"),
    ],
)
def test_output_names_are_numbered(tmp_path, name, first, second):
    assert free_name(tmp_path / name).name == first
    (tmp_path / first).touch()
    assert free_name(tmp_path / name).name == free_name(tmp_path / first).name == second
