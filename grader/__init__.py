"""gluon-course. This file imports only the kit, which ships without the rest."""

from grader.kit import aliases, mxnet_support

aliases.install()
mxnet_support.install()  # for a copy of the package that was never installed
