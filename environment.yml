# The conda route, from this folder: conda env create -f environment.yml
# conda-forge gives Python; pip gives MXNet and the rest, at the versions in requirements.txt.
name: gluon-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.13  # on later ones, pip takes MXNet only in a step of its own
  - pip
  - pip:
      - -c requirements.txt
      - -e .
