"""Real worker processes, on a cluster that these tests start on the loopback interface."""

import os
import socket
import threading
from contextlib import contextmanager

import joblib
import pytest

import causalkit as ck
from causalkit.evaluation import random_model
from causalkit.registry import load_plugin

distributed = pytest.importorskip("distributed")

ROWS = random_model(6, degree=2, weights=(0.1, 0.4)).sample(150)


@contextmanager
def local_cluster(workers, **options):
    with distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=50,
        scheduler_kwargs={"dashboard": False, "allowed_failures": 1},
        **options,
    ) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def address():
    with local_cluster(2) as cluster:
        yield cluster.scheduler_address


def graphs(algorithm, resamples=6, **options):
    return list(ck.bootstrap(ROWS, algorithm, resamples, **options).graphs())


def test_a_worker_killed_midway_changes_nothing(address, tmp_path):
    here = os.getpid()

    def strong(links):
        if os.getpid() != here:
            (tmp_path / f"{os.getpid()}-{links.r.sum()}").touch()
            if len(os.listdir(tmp_path)) > 10:
                try:
                    (tmp_path / "killed").touch(exist_ok=False)
                    os._exit(1)
                except FileExistsError:
                    pass
        return abs(links.beta) > 0.15

    ck.register("filter", "strong-on-a-cluster")(strong)
    mine = ck.Algorithm("ftc", filters=["strong-on-a-cluster"], precedence=lambda links: links.r2)
    assert graphs(mine, 40, scheduler=address) == graphs(mine, 40, n_jobs=1)
    assert (tmp_path / "killed").exists()


def test_a_comparison_with_an_edited_plugin_file(address, tmp_path):
    for threshold in (0.05, 0.5):
        (tmp_path / "mine.py").write_text(
            "import causalkit as ck\n"
            f"ck.register('filter', 'from-a-file')(lambda links: abs(links.r) > {threshold})\n"
        )
        load_plugin(tmp_path / "mine.py")
        entrants = [ck.Algorithm("ftc", filters=["from-a-file"])]
        there, here = (ck.compare(entrants, repeats=2, scheduler=each) for each in (address, None))
        assert [trial.errors for trial in there.trials] == [trial.errors for trial in here.trials]


def test_a_plugin_file_that_workers_lack_matters_only_if_it_is_used(address, tmp_path):
    (tmp_path / "gone.py").write_text("import causalkit as ck\nck.register('filter', 'gone')(any)")
    load_plugin(tmp_path / "gone.py")
    (tmp_path / "gone.py").unlink()
    assert graphs("ftc", scheduler=address) == graphs("ftc")
    with pytest.raises(ck.OptionError, match=r"failed to load.*gone\.py"):
        graphs(ck.Algorithm("ftc", filters=["gone"]), scheduler=address)


def test_a_client_and_joblibs_own_backend_serve_too(address):
    with distributed.Client(address) as client:
        assert graphs("ftc", scheduler=client) == graphs("ftc")
        with joblib.parallel_config(backend="dask"):
            through_joblib = graphs("ftc")
    assert through_joblib == graphs("ftc")


def test_a_part_that_cannot_travel_is_named(address):
    lock = threading.Lock()
    with pytest.raises(ck.PartError, match=r"cannot be sent.*lock"):
        graphs(ck.Algorithm("ftc", precedence=lambda links: lock and links.r), scheduler=address)


def test_a_search_that_kills_every_worker_ends_the_run(address):
    with pytest.raises(ck.CausalKitError, match="killed one worker after another"):
        graphs(ck.Algorithm(lambda problem: os._exit(1)), 1, scheduler=address)


def test_a_cluster_that_cannot_serve_is_refused(monkeypatch):
    monkeypatch.setattr("causalkit.resampling.cluster._PATIENCE", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(ck.OptionError, match="No Dask scheduler answers"):
            graphs("ftc", scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    with local_cluster(0) as idle, pytest.raises(ck.OptionError, match="no workers"):
        graphs("ftc", scheduler=idle.scheduler_address)
    with pytest.raises(ck.OptionError, match="address or a Dask Client"):
        graphs("ftc", scheduler="")
