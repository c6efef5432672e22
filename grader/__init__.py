"""gluon-course. This file imports only the kit, which ships without the rest."""

from grader.kit import aliases

aliases.install()
