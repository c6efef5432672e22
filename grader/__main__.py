"""The `grader` command. Kept to old syntax and no imports, so that any Python can be told off."""

import sys


def main() -> None:
    if sys.version_info[:2] != (3, 11):
        found = ".".join(map(str, sys.version_info[:2]))
        sys.exit("gluon-course needs Python 3.11 for MXNet 1.9.1, not " + found + ": install 3.11.")
    # jsonschema does without this IRI grammar, which takes over a second to build.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]

    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]

    from grader.cli import run

    run()


if __name__ == "__main__":
    main()
