"""Tables whose rows do not fit: exact moments in one pass, and a seeded sample."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import causalkit as ck
from causalkit.data.scatter import Scatter
from oracles.tables import by_name, chain, said

N = 3000
FRAME = pd.DataFrame(by_name(chain(N).round(4))).assign(
    i=np.arange(N),
    site=np.repeat(["north", "south", "east"], [1500, 1499, 1]),  # levels that turn up late
    flag=np.where(np.arange(N) % 7, "no", "yes"),
    who=[f"p{at}" for at in range(N)],
    same=2.5,
    nothing=np.nan,
)


def assert_same(data, expected):
    assert (data.names, data.n, data.notes) == (expected.names, expected.n, expected.notes)
    for field in ("correlation", "sd", "mean"):
        np.testing.assert_allclose(getattr(data, field), getattr(expected, field), atol=1e-10)


@pytest.mark.parametrize("form", ["to_csv", "to_parquet"])
@pytest.mark.parametrize(
    "options",
    [
        {"adjust": "site"},
        {"categories": "adjust"},
        {"ordinal": {"site": ["south", "east", "north"]}},
    ],
)
def test_one_pass_gives_the_moments_of_every_row(form, options, tmp_path, small_chunks):
    getattr(FRAME, form)(tmp_path / "table", index=False)
    data = ck.Data.read(tmp_path / "table", max_rows=400, **options)
    assert_same(data, ck.Data.read(FRAME, **options))
    assert 150 < data.row_count == len(data.rows) <= 400
    assert f"{data.row_count} of 3,000" in data.row_notes[0]


def test_the_sample_is_fair_and_depends_on_the_seed_not_the_chunks(read, request):
    text = FRAME[["a", "i"]].to_csv(index=False)
    options = {"max_rows": 500, "columns": ["a", "i"]}
    whole = read(text, **options)
    request.getfixturevalue("small_chunks")
    np.testing.assert_allclose(read(text, **options).rows, whole.rows)
    assert read(text, **options, seed=1).rows[0, 0] != whole.rows[0, 0]
    assert whole.take(range(whole.row_count)).mean[1] == pytest.approx(N / 2, rel=0.1)


def test_a_rare_event_that_misses_the_sample_is_still_a_variable():
    data = ck.Data.read(FRAME[["a", "b"]].assign(rare=np.arange(N) == 5), max_rows=100)
    assert data.mean[2] == pytest.approx(1 / N)


def test_where_moments_will_not_do_the_sample_serves_and_the_notes_say_so(read, small_chunks):
    holed = FRAME.assign(a=FRAME.a.mask(FRAME.i % 2 == 0), b=FRAME.b.mask(FRAME.i % 2 == 1))
    holed = holed.drop(columns="site")
    for frame, options in [
        (holed, {}),
        (FRAME, {"transform": "rank"}),
        (FRAME.assign(site=[*"xyz"] * 1000), {}),
    ]:
        data = read(frame.to_csv(index=False), max_rows=400, **options)
        assert data.n <= 400
        assert "a seeded sample served" in said(data)


def test_a_few_holes_do_not_make_a_sample_of_the_table(read, small_chunks):
    holed = FRAME.assign(a=FRAME.a.mask(FRAME.i.isin([7, 2000])))
    data = read(holed.to_csv(index=False), max_rows=2000, adjust="site")
    whole = ck.Data.read(holed, adjust="site")
    np.testing.assert_allclose(data.correlation, whole.correlation, atol=1e-5)
    assert (data.rows_used, data.notes) == (N, whole.notes)
    assert data.n == pytest.approx(whole.n, abs=2)


def test_a_stray_word_outside_the_sample_is_still_an_error(read, small_chunks):
    text = FRAME.assign(b=FRAME.b.astype(object).mask(FRAME.i == 2900, "x")).to_csv(index=False)
    with pytest.raises(ck.DataError, match="'x' on line 2902"):
        read(text, max_rows=100)


def test_memory_does_not_grow_with_the_file(tmp_path, small_chunks, monkeypatch):
    monkeypatch.setattr("causalkit.data.io.files._CHUNK_BYTES", 2**16)
    monkeypatch.setattr("causalkit.data.columns.streaming.HELD_CELLS", 4000)
    header, _, body = FRAME[["a", "b", "c", "d"]].to_csv(index=False).partition("\n")
    peaks = []
    for copies in (10, 10, 60):
        (tmp_path / "table").write_text(header + "\n" + body * copies)
        tracemalloc.start()
        assert ck.Data.read(tmp_path / "table", keep_repeats=True).n == copies * N
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_a_dask_frame_on_a_local_cluster():
    dask_frames = pytest.importorskip("dask.dataframe")
    distributed = pytest.importorskip("distributed")
    frame = dask_frames.from_pandas(FRAME, npartitions=5)
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **settings) as cluster,
        cluster.get_client() as client,
    ):
        sampled = ck.Data.read(frame, max_rows=400, adjust="site")
        assert_same(sampled, ck.Data.read(FRAME, adjust="site"))
        assert sampled.row_count <= 400
        assert_same(*(ck.Data.read(each[each.i > 1300], adjust="site") for each in (frame, FRAME)))
        assert all(
            client.run(lambda: "causalkit.data.columns.scan" in __import__("sys").modules).values()
        )


def test_a_sorted_column_of_many_labels_does_not_swell_the_moments(read, small_chunks, monkeypatch):
    widths, merged = [], Scatter.merged
    monkeypatch.setattr(Scatter, "merged", lambda a, b: widths.append(len(a.mean)) or merged(a, b))
    frame = FRAME[["a", "b"]].assign(batch=[f"b{at // 10}" for at in range(N)])
    assert read(frame.to_csv(index=False), max_rows=100, categories="adjust").n == N
    assert max(widths) < 60


def test_a_grouping_that_some_blocks_did_not_track_falls_back_on_the_sample(read, small_chunks):
    frame = FRAME[["a", "b"]].assign(dose=["0"] * 1000 + ["low", "high"] * 1000)
    data = read(frame.to_csv(index=False), max_rows=400, categories="adjust")
    assert data.n == data.row_count - 2
