"""Which warnings are an answer's. The libraries here are small ones of our own, installed aside."""

import sys
import warnings

import pytest

from grader import kit

LIBRARIES = {
    "elder": """
import warnings
def old(): warnings.warn("old is deprecated", DeprecationWarning, stacklevel=2)
def odd(): warnings.warn("an odd argument", stacklevel=2)
def modern(): old()
def clip(): warnings.warn("the norm is not finite")
""",
    "younger": """
import elder
def work(): elder.old(); elder.odd()
def lazy(): import noisy
""",
    "noisy": "import warnings; warnings.warn('built for another NumPy')",
}


@pytest.fixture
def said(tmp_path, monkeypatch):
    (folder := tmp_path / "site-packages").mkdir()
    for name, source in LIBRARIES.items():
        (folder / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(folder)

    def said(answer):
        with kit.recorded_warnings() as caught:
            exec(f"import elder, younger\n{answer}", {"warnings": warnings})
        return [str(warning.message) for warning in caught]

    yield said
    for name in LIBRARIES:
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    "answer", ["younger.work()", "younger.lazy()", "import noisy", "elder.modern()"]
)
def test_what_libraries_tell_each_other_is_not_the_answers(said, answer):
    assert said(f"{answer}\nwarnings.warn('mine')") == ["mine"]


@pytest.mark.parametrize(
    ("answer", "warning"),
    [
        ("elder.old()", "old is deprecated"),
        ("elder.clip()", "the norm is not finite"),
        ("warnings.warn('mine', DeprecationWarning, stacklevel=4)", "mine"),
    ],
)
def test_what_the_answer_issues_or_causes_is_recorded_each_time(said, answer, warning):
    assert said(f"for _ in range(2): {answer}") == [warning] * 2
