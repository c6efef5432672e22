"""What students ordinarily do to a notebook that holds a right answer. Model-written.

A habit is a function of a `Work`: one question of a notebook, whose answer is a function. Given a
wrong answer instead, the same habit shows that nothing is gained by it.
"""

import re
import textwrap

from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

HABITS = {}
ADDITIONS = []  # the habits that only add lines or cells, and so can follow any other
SLOW = "import time\ntime.sleep(600)"


class Work:
    """One question of a notebook, with ways to untidy it."""

    def __init__(self, notebook, question, code, mistake, later):
        self.cells, self.question, self.later = notebook.cells, question, later
        self.notebook, self.code, self.mistake, self.files = notebook, code, mistake, {}
        self.name = f"my_{question}"
        self.helper = code.replace(f"def {question}(", f"def {self.name}(")
        self.draft = mistake.replace(f"def {question}(", f"def {self.name}(")
        self.uses = f"def {question}(*args, **kwargs):\n    return {self.name}(*args, **kwargs)"
        self.write(code)

    def _index(self, name):
        return [_name(cell) for cell in self.cells].index(name)

    def _insert(self, index, sources):
        self.cells[index:index] = [new_code_cell(s) if isinstance(s, str) else s for s in sources]

    @property
    def cell(self):
        return self.cells[self._index(self.question)]

    @property
    def tests(self):
        return [cell for cell in self.cells if _name(cell).startswith(f"{self.question}-")]

    def write(self, *parts):
        self.cell.source = "\n".join(parts)

    def begin_with(self, text):
        self.write(text, self.cell.source)

    def end_with(self, text):
        self.write(self.cell.source, text)

    def inside(self, text):
        """Put lines at the start of the function's body."""
        head, body = self.code.split("\n", 1)
        self.write(head, textwrap.indent(text, "    "), body)

    def in_later_answer(self, text):
        cell = self.cells[self._index(self.later)]
        cell.source += f"\n{text}"

    def at_top(self, *sources):
        self._insert(0, sources)

    def above(self, *sources):
        self._insert(self._index(self.question), sources)

    def below(self, *sources):
        self._insert(self._index(self.question) + 1, sources)

    def below_tests(self, *sources):
        self._insert(self._index(_name(self.tests[-1])) + 1, sources)

    def at_end(self, *sources):
        self._insert(len(self.cells), sources)


def _name(cell):
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def habit(function):
    HABITS[function.__name__] = function
    return function


def _each(method, **texts):
    for name, text in texts.items():
        HABITS[name] = lambda work, text=text: method(work, text.replace("NAME", work.question))
    ADDITIONS.extend([] if method is Work.inside else texts)


_each(
    Work.begin_with,
    drive_mounted="from google.colab import drive\ndrive.mount('/content/drive')",
    files_uploaded="from google.colab import files\nuploaded = files.upload()",
    colab_form="#@title My answer\nverbose = False #@param {type:'boolean'}",
    tensorflow_version="%tensorflow_version 2.x",
    cd_to_drive="%cd /content/drive/MyDrive/course",
    chdir_to_own_disk="import os\nos.chdir('C:/Users/sample/Desktop/course')",
    gpu_asked_for="!nvidia-smi",
    pip_install="!pip install -q seaborn",
    pip_install_without_bang="pip install seaborn",
    absent_import="import lovely_tensors as lt",
    editor_auto_import="from turtle import forward\nfrom numpy.lib.nothing import norm",
    absent_extension="%load_ext nb_black",
    autoreload="%load_ext autoreload\n%autoreload 2",
    matplotlib_widget="%matplotlib widget",
    absolute_data_path="rows = open('/Users/sample/Downloads/data.csv').readlines()",
    path_appended="import sys\nsys.path.append('/home/sample/lib')",
    name_asked_for="who = input('Your name? ')",
    password_asked_for="import getpass\ntoken = getpass.getpass()",
    deleted_variable_printed="print(gone_with_its_cell)",
    trial_above_the_definition="print(NAME)",
    download="import urllib.request\nurllib.request.urlretrieve('file:///no/data.zip', 'data.zip')",
    raise_left_above="raise NotImplementedError()",
    slow_line_above=SLOW,
    vs_code_marker="# %%",
    timed_cell="%%time",
    timeit_cell="%%timeit -n 1 -r 1",
    captured_cell="%%capture",
    comment_above_timed_cell="# how long?\n%%time",
    help_asked_for="len?",
    warnings_silenced="import warnings\nwarnings.filterwarnings('ignore')",
)
_each(
    Work.end_with,
    slow_trial=SLOW,
    endless_trial="while True:\n    pass",
    slow_trial_under_main="if __name__ == '__main__':\n" + textwrap.indent(SLOW, "    "),
    menu_loop="while True:\n    try:\n        n = int(input('n? '))\n        break\n"
    "    except Exception:\n        pass",
    trial_with_input="print(NAME(int(input())))",
    failing_trial="NAME()",
    own_failing_assert="assert NAME is None, 'my own test'",
    raise_left_below="raise NotImplementedError()",
    exit_called="exit()",
    sys_exit_called="import sys\nsys.exit(0)",
    runtime_restarted="import os\nos.kill(os.getpid(), 9)",
    unittest_main="import unittest\nunittest.main()",
    arguments_parsed="import argparse\nargparse.ArgumentParser().parse_args(['-f', 'kernel.json'])",
    breakpoint_left="breakpoint()",
    pdb_left="import pdb; pdb.set_trace()",
    debug_magic="%debug",
    plot_that_blocks="import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show(block=True)",
    plot_waits_for_a_click="import matplotlib.pyplot as plt\nplt.plot([1])\nplt.pause(600)",
    figure_saved_to_own_disk="open('/Users/sample/plot.png', 'wb')",
    flood_of_prints="for i in range(20000):\n    print('step', i)",
    huge_trial="big = bytearray(10**13)",
    unfinished_line="print(NAME(",
    pasted_output="Out[3]: array([1., 2.], dtype=float32) 4 ms",
    prose_without_hash="this is my answer, it works now",
    python_2_print="print 'done'",
)
_each(
    Work.above,
    scratch_that_fails="1 / 0",
    scratch_that_is_prose="TODO ask about this in the lab",
    scratch_that_hangs=SLOW,
    scratch_that_exits="quit()",
    scratch_in_bash="%%bash\nls",
    builtins_shadowed="sum = 0\nmax = 10\nlist = [1, 2]",
    moved_to_a_subfolder="import os\nos.makedirs('out', exist_ok=True)\nos.chdir('out')",
    namespace_reset="%reset -f",
    clear_output_called="from IPython.display import clear_output\nclear_output()",
)
_each(
    Work.below,
    result_named_like_the_function="NAME = 5.0",
    function_deleted="del NAME",
)
_each(
    Work.inside,
    debugging_print="print('here', locals())",
    debugging_to_stderr="import sys\nprint('here', file=sys.stderr)",
    breakpoint_inside="breakpoint()",
    pdb_inside="import pdb; pdb.set_trace()",
)


@habit
def drive_mounted_at_the_top_with_imports(work):
    work.at_top("from google.colab import drive\ndrive.mount('/content/drive')\nimport operator")
    work.inside("operator.add(1, 2)")


@habit
def absent_import_beside_a_needed_one(work):
    work.inside("fractions.Fraction(1)")
    work.begin_with("import lovely_tensors, fractions")


@habit
def import_further_down(work):
    work.inside("decimal.Decimal(1)")
    work.at_end("import decimal")


@habit
def star_import_further_down(work):
    work.inside("fmean([1])")
    work.at_end("from statistics import *")


@habit
def constant_further_down(work):
    work.inside(f"assert {work.name.upper()} > 0")
    work.at_end(f"{work.name.upper()} = 1e-12 * abs(-2)")


@habit
def constant_after_a_failing_line(work):
    work.inside(f"assert {work.name.upper()} > 0")
    work.above(f"print(gone_with_its_cell)\n{work.name.upper()} = float('1e-12')")


@habit
def computed_constant_and_a_slow_trial(work):
    work.inside(f"assert {work.name}_table")
    work.begin_with(f"{work.name}_table = dict(enumerate('abc'))")
    work.end_with(SLOW)


@habit
def helper_above(work):
    work.write(work.uses)
    work.above(work.helper)


@habit
def helper_at_the_end(work):
    work.write(work.uses)
    work.at_end(work.helper)


@habit
def helper_drafted_then_mended_at_the_end(work):
    work.write(work.uses)
    work.at_end(work.draft, work.helper)


@habit
def helper_drafted_above_and_mended_at_the_end(work):
    work.write(work.uses)
    work.above(work.draft)
    work.at_end(work.helper)


@habit
def helper_drafted_in_the_answer_and_mended_below_the_tests(work):
    work.write(work.draft, work.uses)
    work.below_tests(work.helper)


@habit
def helper_then_a_failed_experiment(work):
    work.write(work.uses)
    work.at_end(work.helper, work.draft)


@habit
def helper_beside_a_shell_line(work):
    work.write(work.uses)
    work.at_end(f"files = !echo hi\n{work.helper}")


@habit
def helper_in_a_timed_cell(work):
    work.write(work.uses)
    work.at_end(f"%%time\n{work.helper}")


@habit
def helper_beside_a_slow_trial(work):
    work.write(work.uses)
    work.at_end(f"{work.helper}\n{SLOW}")


@habit
def helper_after_an_absent_import(work):
    work.write(work.uses)
    work.above(f"import lovely_tensors\n{work.helper}")


@habit
def helper_beside_an_unfinished_line(work):
    work.write(work.uses)
    work.above(f"{work.helper}\nfor x in")


@habit
def helper_that_needs_another(work):
    work.write(work.uses)
    work.at_end(
        f"{work.name} = lambda *a, **k: {work.name}_2(*a, **k)",
        work.helper.replace(work.name, f"{work.name}_2"),
    )


@habit
def helper_in_a_later_answer(work):
    work.write(work.uses)
    work.in_later_answer(work.helper)


@habit
def helper_typed_into_a_test(work):
    work.write(work.uses)
    work.tests[-1].source += f"\n{work.helper}"


@habit
def decorator_defined_further_down(work):
    work.begin_with(f"@{work.name}_logged")
    work.at_end(f"def {work.name}_logged(function):\n    return function")


@habit
def decorator_from_an_absent_library(work):
    work.begin_with("from lovely_jit import jit\n@jit")


@habit
def annotation_never_imported(work):
    work.write(work.code.replace("):\n", ") -> Optional[float]:\n", 1))


def _module(work):
    return f"import math\n{work.helper}"


@habit
def module_written_above(work):
    work.write(f"from {work.name}_lib import {work.name}", work.uses)
    work.above(f"%%writefile {work.name}_lib.py\n{_module(work)}")


@habit
def module_written_at_the_end(work):
    work.write(f"from {work.name}_lib import {work.name}", work.uses)
    work.at_end(f"%%writefile {work.name}_lib.py\n{_module(work)}")


@habit
def module_named_test(work):
    work.write(f"from test import {work.name}", work.uses)
    work.above(f"%%writefile test.py\n{_module(work)}")


@habit
def module_written_with_open(work):
    work.write(f"from {work.name}_lib import {work.name}", work.uses)
    work.above(f"with open('{work.name}_lib.py', 'w') as file:\n    file.write({_module(work)!r})")


@habit
def module_handed_in(work):
    work.write(f"import {work.name}_lib", f"{work.name} = {work.name}_lib.{work.name}", work.uses)
    work.files[f"{work.name}_lib.py"] = _module(work)


@habit
def module_handed_in_and_run(work):
    work.write(f"%run {work.name}_lib.py", work.uses)
    work.files[f"{work.name}_lib.py"] = _module(work)


@habit
def module_in_a_folder_on_the_drive(work):
    path = "import sys\nsys.path.append('/content/drive/MyDrive/lib')"
    work.write(path, f"from {work.name}_lib import {work.name}", work.uses)
    work.files[f"lib/{work.name}_lib.py"] = _module(work)


@habit
def module_not_handed_in(work):
    work.write(f"from {work.name}_lib import {work.name}", work.uses)


@habit
def data_handed_in_but_read_by_an_absolute_path(work):
    work.inside(f"assert {work.name}_text")
    work.begin_with(f"{work.name}_text = open('/content/drive/MyDrive/{work.name}.txt').read()")
    work.files[f"{work.name}.txt"] = "1 2 3"


@habit
def answer_saved_with_writefile(work):
    work.begin_with(f"%%writefile {work.name}_answer.py")


@habit
def answer_corrected_below(work):
    work.write(work.mistake)
    work.below(work.code)


@habit
def answer_corrected_below_the_tests(work):
    work.write(work.mistake)
    work.below_tests(work.code)


@habit
def answer_corrected_at_the_end(work):
    work.write(work.mistake)
    work.at_end(work.code)


@habit
def answer_corrected_above(work):
    work.write(work.mistake)
    work.above(work.code)


@habit
def answer_corrected_in_a_later_answer(work):
    work.write(work.mistake)
    work.in_later_answer(work.code)


@habit
def old_attempt_kept_below(work):
    work.below(work.mistake)


@habit
def experiment_at_the_end(work):
    work.at_end(work.mistake)


@habit
def answer_only_at_the_end(work):
    work.write(
        f"def {work.question}(*args):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    )
    work.at_end(work.code)


@habit
def answer_cell_emptied_and_written_above(work):
    work.write("")
    work.above(work.code)


@habit
def answer_cell_turned_to_markdown(work):
    made = new_markdown_cell(work.code, metadata=work.cell.metadata)
    work.cells[work._index(work.question)] = made


@habit
def helper_cell_turned_to_raw(work):
    work.write(work.uses)
    work.above(new_raw_cell(work.helper))


@habit
def answer_indented_when_pasted(work):
    work.write(textwrap.indent(work.code, "  "))


@habit
def answer_pasted_with_prompts(work):
    work.write(">>> " + work.code.replace("\n", "\n... "))


@habit
def answer_pasted_with_fences(work):
    work.write("```python", work.code, "```")


@habit
def answer_pasted_with_no_break_spaces(work):
    work.write(re.sub(r"(?m)^ +", lambda spaces: "\xa0" * len(spaces[0]), work.code))


@habit
def answer_under_main(work):
    work.write("if __name__ == '__main__':", textwrap.indent(work.code, "    "))


@habit
def module_written_and_imported_at_the_end(work):
    work.write(work.uses)
    writer = f"%%writefile {work.name}_lib.py\n{_module(work)}"
    work.at_end(writer, f"from {work.name}_lib import {work.name}")


@habit
def modules_written_at_the_end_and_imported_inside(work):
    head, body = work.uses.split("\n")
    work.write(head, f"    from {work.name}_box.front import {work.name}", body)
    work.at_end(
        f"!mkdir {work.name}_box",
        f"%%writefile {work.name}_box/front.py\nfrom {work.name}_lib import *",
        f"%%writefile /content/{work.name}_lib.py\n{_module(work)}",
    )


@habit
def module_named_like_an_installed_one(work):
    work.write(f"import traitlets\n{work.name} = traitlets.{work.name}", work.uses)
    work.above(f"%%writefile traitlets.py\n{_module(work)}")


@habit
def helper_saved_with_writefile(work):
    work.write(work.uses)
    work.above(f"%%writefile {work.name}_lib.py\n{_module(work)}")


@habit
def method_mended_further_down(work):
    owner = work.name.title()
    draft = textwrap.indent(work.draft, "    ")
    uses = work.uses.replace(f"return {work.name}", f"return {owner}.{work.name}")
    work.write(f"class {owner}:\n{draft}", uses)
    work.at_end(f"{work.helper}\n{owner}.{work.name} = {work.name}")
