"""The `c.Grader` section of nbgrader_config.py."""

from traitlets import Bool, Enum, Float, Integer, List, Unicode
from traitlets.config import Configurable


class Grader(Configurable):
    sandbox = Enum(
        ["auto", "required", "namespaces", "landlock", "off"],
        "auto",
        help="Where the machine offers no sandbox, 'auto' warns and 'required' refuses to grade.",
    ).tag(config=True)
    cell_seconds = Float(30, min=0.01, help="Time for one cell.").tag(config=True)
    notebook_seconds = Float(600, min=0.01, help="Time for one notebook.").tag(config=True)
    memory_mb = Integer(2048, min=64, help="Memory for one submission.").tag(config=True)
    processes = Integer(96, min=1, help="Processes for one submission.").tag(config=True)
    file_mb = Integer(256, min=1, help="What one submission may write.").tag(config=True)
    output_kb = Integer(1024, min=1, help="Output kept of one cell.").tag(config=True)
    readable = List(
        Unicode(), help="More folders that students' code may read, such as a data set."
    ).tag(config=True)
    lock_seconds = Float(60, min=0, help="Wait for a locked gradebook.").tag(config=True)
    strict = Bool(False, help="Refuse to release a master that draws any warning.").tag(config=True)
    handles_nbgrader = Bool(False, help="Set by grader.plugin.configure.").tag(config=True)
