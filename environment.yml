# From the top of a clone:  conda env create -f environment.yml
name: dendroseq
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - biopython>=1.85
  - matplotlib-base>=3.9
  - numba>=0.62,<0.70
  - numpy>=2.0
  - pandas>=2.2
  - rapidfuzz>=3.14
  - scipy>=1.13
  - pip
  - pip:
      - snakemake>=9.27,<10
      - .
