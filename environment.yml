# From the top of a clone:  conda env create -f environment.yml
name: dendroseq
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - .
