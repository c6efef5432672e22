"""gluon-course. This file imports nothing, so that the kit can ship without the grader."""
