import numpy as np
import pytest

import causalkit as ck
from causalkit.analysis.stability.resamples import Resampler, Scheme
from causalkit.evaluation import random_model


def resampler(data, fraction=None, replace=False):
    return Resampler(data, Scheme.of(data, fraction, replace, seed=0))


@pytest.mark.parametrize(
    ("rows", "columns", "fraction", "replace", "size"),
    [
        (100, 5, None, False, 75),
        (100, 5, 0.5, False, 50),
        (100, 5, 0.999, False, 99),
        (100, 5, None, True, 100),
        (40, 32, None, False, 35),
        (20, 30, None, False, 15),
    ],
)
def test_the_size_of_a_resample(rows, columns, fraction, replace, size):
    data = ck.Data.read(np.random.default_rng(0).normal(size=(rows, columns)))
    resample = resampler(data, fraction, replace).draw(0)
    assert resample.n == size
    assert (len(np.unique(resample.rows[:, 0])) < size) == replace


@pytest.mark.parametrize(("fraction", "replace"), [(0.75, False), (0.5, False), (1, True)])
def test_a_covariance_matrix_is_resampled_as_its_rows_would_be(fraction, replace):
    rows = random_model(3, degree=2).sample(200)
    covariance = np.cov(rows.T)
    centred = rows - rows.mean(axis=0)
    standard_errors = {
        ck.Data.read(rows): np.std(centred[:, :, None] * centred[:, None], axis=0) / np.sqrt(200),
        ck.Data.from_covariance(covariance, n=200): np.sqrt(
            (covariance**2 + np.outer(*[covariance.diagonal()] * 2)) / 200
        ),
    }
    for data, true in standard_errors.items():
        source = resampler(data, fraction, replace)
        drawn = [source.draw(index) for index in range(400)]
        matrices = np.array([each.correlation * np.outer(each.sd, each.sd) for each in drawn])
        assert abs(matrices.mean(axis=0) - covariance).max() < 0.25 * true.max()
        # Stretched, the spread is that of the covariance over new tables.
        stretch = 1 if replace else np.sqrt(fraction / (1 - fraction))
        assert matrices.std(axis=0) * stretch == pytest.approx(true, rel=0.12)


def test_a_small_covariance_matrix_is_resampled_without_bias():
    source = resampler(ck.Data.from_covariance(np.eye(5), n=12))
    variances = np.mean([source.draw(index).sd ** 2 for index in range(1000)], axis=0)
    assert variances == pytest.approx(1, abs=0.03)


def test_rare_categories_survive_every_resample():
    rows = np.column_stack([np.random.default_rng(0).normal(size=80), np.eye(80)[:, :25]])
    source = resampler(ck.Data.read(rows))
    for index in range(10):
        resample = source.draw(index)
        assert resample.p == 26
        assert np.isfinite(resample.correlation).all()


def test_columns_that_one_row_tells_apart_are_kept_apart():
    rows = np.random.default_rng(0).normal(size=(40, 3))
    rows[1:, 2] = rows[1:, 1]
    source = resampler(ck.Data.read(rows))
    assert max(source.draw(index).correlation[1, 2] for index in range(20)) < 1 - 1e-6
