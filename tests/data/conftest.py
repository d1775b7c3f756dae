from types import SimpleNamespace

import pytest

import causalkit as ck


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes as a file, and reads it."""

    def save_and_read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return ck.Data.read(path, **options)

    return save_and_read


@pytest.fixture
def small_chunks(monkeypatch):
    """Makes a file of a few kilobytes go the way of one of gigabytes."""
    from causalkit.data.io import columnar, delimited, files

    monkeypatch.setattr(files, "_HEAD_BYTES", 1024)
    monkeypatch.setattr(files, "_CHUNK_BYTES", 4096)
    monkeypatch.setattr(files, "_FEWEST_LINES", 1)
    monkeypatch.setattr("causalkit.data.parallel._LONG", 100)
    monkeypatch.setattr(columnar, "_BATCH_CELLS", 500)
    monkeypatch.setattr(delimited, "_NUMPY_BYTES", 0)
    monkeypatch.setattr(delimited, "_PYTHON_BYTES", 0)
    monkeypatch.setattr("causalkit.data.io.rows.stage._WHOLE_CELLS", 0)


@pytest.fixture
def before_polars(monkeypatch):
    """Makes a small file go the way that it does in a process that has not imported polars."""
    monkeypatch.setattr("causalkit.data.io.delimited.sys", SimpleNamespace(modules={}))
