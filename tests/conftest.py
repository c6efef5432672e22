import os
import sys

# As in the command itself: jsonschema does without this grammar, which is slow to build.
sys.modules.setdefault("rfc3987_syntax", None)
# Tests run side by side, and MXNet's threads would fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

pytest_plugins = ["tests.fixtures", "tests.graded_class"]
