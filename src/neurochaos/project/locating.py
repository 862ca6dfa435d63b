"""Find the ledger of a file, which may be the data, an output, or either under a new name.

An output in another folder than its ledger gets a ledger of its own that only links to that one.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from neurochaos.io.outputs import file_digest
from neurochaos.io.source import Source
from neurochaos.project.added_columns import find_added
from neurochaos.project.ledger import ENDING, Ledger
from neurochaos.project.registry import Registry
from neurochaos.project.sightings import WatchedFile
from neurochaos.project.tag_groups import kept_groups, with_groups


def open_ledger(source: Source, output: Path | None) -> Ledger:
    """The ledger that knows the source, or else a new one.

    That goes beside the data or, if nothing can be written there, beside the output.
    """
    data = source.table.path.resolve()
    folder = data.parent
    if output and not (os.access(folder, os.W_OK) and folder.stat().st_mode & 0o222):
        folder = output.resolve().parent
    ledger = Ledger(folder / (data.name + ENDING))
    if ledger.is_journal or ledger.current(data):
        return ledger
    found = recording(data) if folder == data.parent else None
    if found is None and ledger.setting("data") is None and folder == data.parent:
        kin = list(_ledgers_beside(data, lambda other: _has_made(other, source)))
        found = kin[0] if len(kin) == 1 else None
        if found and not find_added(source.table):
            found = found.replace(ledger.path)  # the data has been renamed
    if found:
        ledger.close()
        ledger = Ledger(found)
    if ledger.path.name == data.name + ENDING and (old := ledger.setting("data")):
        with ledger.transaction():  # the data may have been renamed, and its ledger with it
            ledger.rename_file(ledger.resolve(old), data)
            ledger.set("data", ledger.relative(data))
    return ledger


def recording(path: Path, besides: Path | None = None) -> Path | None:
    """The ledger that has a record of this file."""
    found = _ledgers_beside(path.resolve(), lambda ledger: bool(ledger.current(path)), besides)
    return next(found, None)


def link(output: Path, ledger: Ledger) -> None:
    """Let the output's ledger be found from its folder."""
    real = output.resolve()
    if real.parent != ledger.path.parent:
        with closing(Ledger(real.with_name(real.name + ENDING))) as signpost:
            if not signpost.is_journal:
                signpost.set("link", signpost.relative(ledger.path))
                signpost.keep()


def release(path: Path, ledger_path: Path) -> bool:
    """Take a file from the ledger of another project. Return whether it held nobody's work."""
    with closing(Ledger(ledger_path)) as ledger, ledger.transaction():
        is_spare = ledger.is_spare(path, file_digest(path))
        ledger.retire(path)
    return is_spare


def knows_rows(ledger: Ledger, source: Source) -> bool:
    """Whether most of the source's rows are among the ledger's."""
    file = _watch(ledger, source)
    return file is not None and file.look().is_known


def _has_made(ledger: Ledger, source: Source) -> bool:
    """Whether the source is a copy of one of the ledger's outputs, or its data that has gone."""
    if (file := _watch(ledger, source)) is None:
        return False
    if file.is_output:
        return file.find_base(lambda _: None)[1].original is not None
    return not ledger.resolve(ledger.setting("data", "")).exists() and file.look().is_known


def _watch(ledger: Ledger, source: Source) -> WatchedFile | None:
    registry, source = Registry(ledger, None, ()), with_groups(source, kept_groups(ledger))
    if registry.set_for(source.table) is None:
        return None
    return WatchedFile(ledger, registry, source, None, source.table.locate)


def _ledgers_beside(
    path: Path, is_wanted: Callable[[Ledger], bool], besides: Path | None = None
) -> Iterator[Path]:
    """The wanted ones of the ledgers in the file's folder, and of those that they link to."""
    queue = sorted(path.parent.glob(f"*{ENDING}"))
    for candidate in (path for path in queue if path != besides):
        try:
            with closing(Ledger(candidate)) as ledger:
                if (linked := ledger.setting("link")) and ledger.resolve(linked) not in queue:
                    queue.append(ledger.resolve(linked))
                is_found = ledger.is_kept and not ledger.is_journal and is_wanted(ledger)
        except TimeoutError:  # it may well be the one
            raise
        except (OSError, ValueError):  # another project's trouble
            continue
        if is_found:
            yield candidate
