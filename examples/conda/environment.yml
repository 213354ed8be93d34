name: decay
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy
  - scipy
