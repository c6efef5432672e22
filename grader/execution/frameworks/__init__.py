"""All that the engine knows of libraries: one adapter for each. No adapter imports its library."""

import sys

from grader.execution.frameworks.framework import Framework
from grader.execution.frameworks.mxnet import MXNet
from grader.execution.frameworks.numpy import NumPy

FRAMEWORKS = (NumPy(), MXNet())


def loaded() -> list[Framework]:
    return [framework for framework in FRAMEWORKS if framework.name in sys.modules]
