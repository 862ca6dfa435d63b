import os
import signal
from pathlib import Path

import pandas as pd


def test_a_cluster_that_loses_a_worker_gives_the_local_result(run, iris, cluster, monkeypatch):
    run("label iris.csv --save m")
    Path("set").mkdir()
    for part in range(12):
        rows = iris.sample(0 if part == 5 else 2000, replace=True, random_state=part)
        rows.to_parquet(f"set/part.{part}.parquet", index=False, row_group_size=500)
    local = run("predict m set -o local")

    victim = next(iter(cluster.run(os.getpid).values()))

    def kill_after_the_first(parts, description):
        for number, part in enumerate(parts):
            if number == 1:
                os.kill(victim, signal.SIGKILL)
            yield part

    monkeypatch.setattr("neurochaos.cli.steps.progress", kill_after_the_first)
    remote = run(f"predict m set -o remote --scheduler {cluster.scheduler.address}")
    # The ranges of the counts, which come next, are estimated from another sample of the rows.
    assert "\n".join(local.err.splitlines()[:3]) in remote.err
    assert {f.name for f in Path("remote").iterdir()} == {f.name for f in Path("set").iterdir()}
    pd.testing.assert_frame_equal(pd.read_parquet("remote"), pd.read_parquet("local"))


def test_only_a_data_set_is_replaced_by_a_data_set(run, iris):
    run("label iris.csv --save m")
    for folder in ("set", "thesis"):
        Path(folder).mkdir()
        iris.to_parquet(f"{folder}/0.parquet")
    Path("thesis/draft.txt").touch()
    assert "holds other things" in run("predict m set -o thesis --force", 1).err
    assert "reads Parquet" in run("predict m iris.csv --scheduler 127.0.0.1:1", 1).err
