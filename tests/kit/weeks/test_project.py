"""The project's data, its budget, and what marking does with them."""

import gzip
import linecache

import numpy as np
import pytest
from mxnet import autograd, gluon, nd
from mxnet.gluon import nn

from grader import kit
from grader.assignment.blueprint import load_blueprint
from grader.assignment.keys import keys_dir
from grader.authoring.bundle.contents import gather
from grader.authoring.scaffold import init_course
from grader.kit import idx
from grader.kit.weeks import project as week
from grader.kit.weeks.project.budget import Meter
from tests.courses import submit
from tests.helpers import add_before, grade, kinds, said, scores

NAME = "09-project"
LINEAR = """\
def train_classifier(images, labels):
    print("trained")
    network = nn.Dense(10)
    network.initialize()
    trainer = gluon.Trainer(network.collect_params(), "adam", {"learning_rate": 0.01})
    for rows in np.random.default_rng().integers(5000, size=(150, 200)):
        with autograd.record():
            loss = gluon.loss.SoftmaxCELoss()(network(images[rows]), labels[rows])
        loss.backward()
        trainer.step(200)
        trainer.set_learning_rate(0.97 * trainer.learning_rate)
    return network"""


def defined(source):
    names = {"__name__": "__main__", "nn": nn, "gluon": gluon, "autograd": autograd, "np": np}
    linecache.cache["<answer>"] = (0, None, source.splitlines(True), "<answer>")
    exec(compile(source, "<answer>", "exec"), names)
    return names["train_classifier"]


@pytest.fixture(scope="module")
def whole_course(tmp_path_factory):
    return init_course(tmp_path_factory.mktemp("project") / "course")


def test_the_three_sets_are_balanced_small_and_apart(whole_course):
    folder = keys_dir(whole_course.root, NAME)
    images = idx.parse(gzip.decompress((folder / "images-idx3-ubyte.gz").read_bytes()))
    sets = [kit.data.clothes(), kit.data.clothes(False)]
    sets.append((images, np.loadtxt(folder / "labels.txt", int)))
    assert [set(np.bincount(labels)) for _, labels in sets] == [{500}, {200}, {400}]
    assert len({image.tobytes() for pixels, _ in sets for image in pixels}) == 11_000

    bundle = gather(whole_course, [NAME])
    shipped = [content for name, content in bundle.items() if "kit/fashion/" in name]
    held_out = [path.read_bytes() for path in folder.iterdir()]
    assert len(shipped) == 5 and sum(map(len, shipped + held_out)) < 5e6
    assert not set(held_out) & set(bundle.values())


def test_marking_trains_once_skips_experiments_and_hides_the_full_set(
    whole_course, tmp_path, monkeypatch
):
    monkeypatch.setenv("MXNET_HOME", str(tmp_path))
    (labels := kit.data.folder("fashion-mnist") / "labels").parent.mkdir(parents=True)
    labels.write_text("9")
    whole_course.settings.readable = [str(tmp_path)]
    form = load_blueprint(whole_course, NAME).notebooks[NAME]
    notebook = form.answered({"train_classifier": LINEAR})
    add_before(notebook, "hand-in", "week.experiment('again', train_classifier, seeds=3)")
    add_before(notebook, "hand-in", f"open({str(labels)!r}).read()")
    submit(whole_course, "linear", notebook, NAME)
    result = grade(whole_course, NAME)["linear"]

    assert (scores(result), kinds(result)) == ({"train_classifier": 4}, set())
    assert "Under 84.5% of your results" in said(result, "train_classifier")
    assert 0.78 < result.questions["train_classifier"].cells[0].share < 0.84
    assert [note.split("`")[1][:5] for note in result.notes] == ["open("]
    ran = (whole_course.autograded_dir("linear", NAME) / f"{NAME}.ipynb").read_text()
    assert ran.count("trained\\n") == 1


def test_a_generator_without_a_seed_gives_the_same_result_again():
    recipe, results = defined(LINEAR.replace("(150, 200)", "(5, 20)")), []
    for offset in (0, 0, 1):
        kit.seed(offset)
        results.append(week.train(recipe).scores.tobytes())
    assert results[0] == results[1] != results[2]
    assert np.random.default_rng().random() != np.random.default_rng().random()


def test_a_changed_or_long_answer_is_told_so():
    week.train(defined(LINEAR.replace("(150, 200)", "(1, 20)")))
    with pytest.raises(AssertionError, match="has not been trained"):
        week.trained(defined(LINEAR))
    with pytest.raises(AssertionError, match="bytes, expected at most 8000"):
        week.train(defined(f"# {'é' * 4000}\n{LINEAR}"))


@pytest.mark.parametrize("is_hybrid", [False, True])
def test_examples_count_once_however_the_network_is_called(is_hybrid):
    network = nn.HybridSequential()
    network.add(nn.Dense(3), nn.BatchNorm(), nn.Dense(2))
    network.initialize()
    network.hybridize(is_hybrid)
    meter, x, call = Meter(), nd.ones((5, 4)), gluon.Block.__call__
    with meter.running():
        network(x)
        with autograd.record():
            gluon.loss.L2Loss()(network(x), nd.ones((5, 2)))
            network[1:](network[0](x[:2]))
            with autograd.pause():
                network(x)
    assert (meter.examples, meter.parameters) == (7, 15 + 12 + 8)
    assert gluon.Block.__call__ is call
