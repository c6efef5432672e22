import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from mxnet import nd

from grader.kit import plots, progress


@pytest.fixture(autouse=True)
def shown(monkeypatch):
    """The figures that were shown, each drawn for real."""
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    plt.switch_backend("agg")
    figures = []

    def show():
        figures.append(plt.gcf())
        figures[-1].canvas.draw()
        plt.close()

    monkeypatch.setattr(plt, "show", show)
    with matplotlib.rc_context():
        yield figures


@pytest.fixture
def notebook(monkeypatch, tmp_path):
    """What a notebook would be sent."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell()
    monkeypatch.setattr(InteractiveShell, "_instance", shell)
    with capture_output(stdout=False, stderr=False) as captured:
        yield captured
    shell.cleanup()
    shell.history_manager.end_session()


@pytest.fixture
def clock(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(progress, "perf_counter", lambda: now[0])
    return now


def pictures(figure):
    return [axes.images[0].get_array() for axes in figure.axes if axes.images]


def titles(figure):
    return [axes.get_title() for axes in figure.axes if axes.images]


def sent(notebook, kind):
    return [output.data[kind] for output in notebook.outputs if kind in output.data]


def test_the_style_is_opaque_and_has_its_own_colours():
    matplotlib.rcParams["figure.facecolor"] = "none"
    plots.use_style()
    assert matplotlib.colors.to_rgba(matplotlib.rcParams["figure.facecolor"]) == (1, 1, 1, 1)
    assert matplotlib.colors.to_hex("C1") == "#d55e00"


@pytest.mark.parametrize("shape", [(3, 5, 6), (3, 5, 6, 1), (3, 1, 5, 6)])
@pytest.mark.parametrize("convert", [np.asarray, nd.array, list])
def test_grey_images_in_any_layout(shown, shape, convert):
    images = np.arange(90.0).reshape(shape)
    plots.show_images(convert(images), nd.array([7, 8, 9]), columns=2)
    np.testing.assert_array_equal(pictures(shown[0]), images.reshape(3, 5, 6))
    assert titles(shown[0]) == ["7", "8", "9"]


def test_normalised_colour_images_are_brought_into_range(shown):
    plots.show_images(np.linspace(-2, 2, 60).reshape(1, 3, 4, 5))
    (picture,) = pictures(shown[0])
    assert (picture.shape, picture.min(), picture.max()) == ((4, 5, 3), 0, 1)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: plots.show_images([]), "no images"),
        (lambda: plots.show_images(np.zeros((28, 28))), "pass a batch"),
        (lambda: plots.show_images(np.zeros((2, 4, 4)), ["one"]), "only 1 titles"),
        (lambda: plots.show_confusion([0, 1], [0]), "2 labels and 1 predictions"),
        (lambda: plots.show_mistakes(np.zeros((1, 4, 4)), [0], [1]), "examples, classes"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize("predictions", [[0, 2, 2, 1], nd.eye(3)[[0, 2, 2, 1]]])
def test_confusion_has_true_classes_in_rows(shown, predictions):
    plots.show_confusion(nd.array([0, 0, 0, 1]), predictions, ["cat", "dog", "hen"])
    axes = shown[0].axes[0]
    counts = {text.get_position(): text.get_text() for text in axes.texts}
    assert counts == {(0, 0): "1", (2, 0): "2", (1, 1): "1"}
    assert axes.get_title() == "2 of 4 right"
    assert [label.get_text() for label in axes.get_yticklabels()] == ["cat", "dog", "hen"]


def test_mistakes_come_worst_first(shown):
    images = nd.arange(4).reshape(4, 1, 1).broadcast_to((4, 2, 2))
    logits = nd.array([[0, 1], [5, 0], [0, 900], [0, 0.5]])
    plots.show_mistakes(images, [0, 0, 0, 0], logits, count=2)
    assert [picture[0, 0] for picture in pictures(shown[0])] == [2, 0]
    assert titles(shown[0]) == ["true: 0\nsaid: 1, 100%", "true: 0\nsaid: 1, 73%"]


def test_no_mistakes_are_said_in_words(shown, capsys):
    plots.show_mistakes(np.zeros((1, 4, 4)), [1], [[0, 1]])
    assert "no mistakes" in capsys.readouterr().out
    assert not shown


def test_the_curve_is_throttled_and_redrawn_in_place(notebook, clock, capsys):
    with progress.LiveCurve(256) as curve:
        for step in range(256):
            clock[0] += 1 / 128
            curve.step(10, training_loss=nd.array([step, step + 2]))
    bars, curves = sent(notebook, "text/plain"), sent(notebook, "image/png")
    assert 5 < len(bars) < 15
    assert 2 <= len(curves) <= 3
    assert bars[-1].endswith("█ step 256 of 256, 2.0 s, 1,280 examples/s")
    assert curves[-1].startswith(b"\x89PNG")
    assert sum(not output.update for output in notebook.outputs) == 2
    assert curve.history["training_loss"][-1] == (256, 256.0)
    assert capsys.readouterr().err == ""


def test_an_interrupted_run_shows_how_far_it_got(notebook, clock):
    with pytest.raises(KeyboardInterrupt), progress.LiveCurve(10, log=True) as curve:
        curve.step(loss=1.0, accuracy=0.0)
        curve.step(loss=float("nan"), accuracy=0.0)
        raise KeyboardInterrupt
    assert "step 2 of 10" in sent(notebook, "text/plain")[-1]
    assert len(sent(notebook, "image/png")) == 1


def test_in_a_script_the_bar_is_printed(capsys):
    curve = progress.LiveCurve(2)
    curve.step(loss=2)
    curve.step(loss=1)
    assert "step 2 of 2" in capsys.readouterr().out.splitlines()[-1]


def test_nothing_is_drawn_while_grading(notebook, shown, monkeypatch, capsys):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    plots.show_images(np.zeros((1, 4, 4)))
    plots.show_confusion([0], [1])
    plots.show_mistakes(np.zeros((1, 4, 4)), [0], [[0, 1]])
    with progress.LiveCurve(1) as curve:
        curve.step(loss=0.5)
    assert (shown, notebook.outputs, capsys.readouterr().out) == ([], [], "")
    assert curve.history == {"loss": [(1, 0.5)]}
