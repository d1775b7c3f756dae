import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalkit as ck
from causalkit.graph.formats.knowledge import read_knowledge

NAMES = ["age", "sex", "diet", "lab1", "lab2", "blood pressure", "a*", "ab", "w[1]", "#n"]
TETRAD = """/knowledge
addtemporal
1* age sex
2 lab*

forbiddirect
diet lab1

requiredirect
age diet"""
TOML = """tiers = [["age", "sex"], ["lab*"]]
closed_tiers = [0]
forbidden = [["diet", "lab1"]]
required = [["age", "diet"]]
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(text, encoding="utf-8"):
        path = tmp_path_factory.getbasetemp() / "rules.txt"
        path.write_text(text, encoding)
        return read_knowledge(path, NAMES)

    return read


@pytest.mark.parametrize("text", [TETRAD, TOML, "3\na b\n1\n0 1\n" + TETRAD, TETRAD[11:]])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_both_formats_say_the_same(read, text, encoding):
    assert read(text.replace("\n", "\r\n"), encoding) == ck.Knowledge(
        tiers=[["age", "sex"], ["lab1", "lab2"]],
        closed_tiers=[0],
        forbidden=[("diet", "lab1")],
        required=[("age", "diet")],
    )


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("addtemporal\n10* sex\n0\n2 age", {"tiers": [["age"], ["sex"]], "closed_tiers": [1]}),
        ("addtemporal\n1 lab*\n2 lab2", {"tiers": [["lab1"], ["lab2"]]}),
        ("// a\naddtemporal\n# b\n1 a* w[*", {"tiers": [["a*", "w[1]"]]}),
        ("addtemporal\n1 blood.pressure", {"tiers": [["blood pressure"]]}),
        (
            "addtemporal\n0- age\n1 sex\n2 diet",
            {"tiers": [["age"], ["sex"], ["diet"]], "forbidden": [["age", "diet"]]},
        ),
        ('ForbidDirect\n#n "blood pressure"', {"forbidden": [["#n", "blood pressure"]]}),
        ("forbiddirect\nlab* lab*", {"forbidden": [["lab1", "lab2"], ["lab2", "lab1"]]}),
        ("requiredgroup\nage sex\ndiet", {"required": [["age", "diet"], ["sex", "diet"]]}),
        (
            "forbiddengroup\nage\nlab*\nrequiredirect\nage lab1",
            {"forbidden": [["age", "lab2"]], "required": [["age", "lab1"]]},
        ),
        ('nonadjacent = [["age", "lab*"]]', {"nonadjacent": [["age", "lab1"], ["age", "lab2"]]}),
        ("/knowledge\naddtemporal\n", {}),
    ],
)
def test_rules(read, text, rules):
    assert read(text).to_dict() == rules


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("addtemporal\n1 agee\n2 Sex", r"line 2.*mean 'age'.*\n.*line 3.*mean 'sex'"),
        ("addtemporal\n1 z*", "matches the pattern 'z\\*'"),
        ("addtemporal\nage sex", "tier's number.*line 2"),
        ("forbiddirect\nage blood pressure", "two names.*line 2.*double quotes"),
        ("forbiddirect\nage age", "'age' twice"),
        ("forbiddirect\nage sex\nrequiredirect\nage sex", "required, but that arrow is forbidden"),
        ("addtemporal\n1 age\n2 sex\nrequiredirect\nsex age", "later tier"),
        ("forbiddengroup\nage sex", "line of effects"),
        ("age sex\nforbiddirect", "Expected one of addtemporal.*line 1"),
        ("\n", "empty"),
        ("age sex", "Not valid TOML.*line 1"),
        ('tier = [["age"]]', "Did you mean 'tiers'"),
        ('tiers = ["age", "sex"]', "Write tiers as in"),
        ('required = [["age", "sex", "diet"]]', "Write required as in"),
        ('tiers = [["age"], ["sex"]]\nclosed_tiers = [true]', "Write closed_tiers as in"),
        ('required = [["age", "dite"]]', "Did you mean 'diet'"),
        ("tiers = " + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(ck.KnowledgeError, match=f"rules.txt: (.|\n)*{message}"):
        read(text)


def test_a_pattern_over_too_many_pairs_is_refused(tmp_path):
    (tmp_path / "k.txt").write_text("forbiddirect\n* *")
    with pytest.raises(ck.KnowledgeError, match="over 2,000,000 pairs"):
        read_knowledge(tmp_path / "k.txt", [f"x{i}" for i in range(20_000)])


@settings(max_examples=200)
@given(st.sampled_from([TETRAD, TOML]), st.integers(0, 110), st.integers(0, 9), st.data())
def test_damaged_files_raise_only_our_errors(read, text, start, length, data):
    piece = data.draw(st.text('*-"[]{}=,\n 0a\\', max_size=4) | st.text(max_size=3))
    try:
        knowledge = read(text[:start] + piece + text[start + length :])
    except ck.CausalKitError as error:
        assert "rules.txt" in str(error)
    else:
        assert set(knowledge.names) <= set(NAMES)


def test_public_files(public_data):
    names = ["Frequency", "Attack", "Chord", "Velocity", "Displacement", "Pressure"]
    path = public_data / "airfoil-self-noise" / "airfoil-self-noise.knowledge.txt"
    knowledge = read_knowledge(path, names)
    assert ([*map(len, knowledge.tiers)], knowledge.closed_tiers) == ([3, 2, 1], (0,))


def test_a_star_among_toml_tiers_is_the_rest_but_a_name_typed_twice_is_refused(read):
    assert read('tiers = [["age"], ["*"], ["lab*"]]').tiers == (
        ("age",),
        tuple(name for name in NAMES if name not in ("age", "lab1", "lab2")),
        ("lab1", "lab2"),
    )
    with pytest.raises(ck.KnowledgeError, match="'age' is in both tier 0 and tier 1"):
        read('tiers = [["age"], ["age", "sex"]]')
