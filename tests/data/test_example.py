import pytest

import causalkit as ck


@pytest.mark.parametrize(("name", "shape"), [("diabetes", (442, 11)), ("penguins", (344, 8))])
def test_an_example_is_whole_and_has_its_credit(name, shape):
    assert ck.Data.read(ck.example(name)).values.shape == shape
    assert "licence" in ck.example(name).with_suffix(".txt").read_text(encoding="utf-8")


def test_an_unknown_example_is_refused():
    with pytest.raises(ck.OptionError, match="'diabetes' and 'penguins', not 'iris'"):
        ck.example("iris")
