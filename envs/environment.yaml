# For `--software-deployment-method conda`. Jobs load labelfold itself from where the workflow is.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - charset-normalizer
  - defusedxml
  - imbalanced-learn=0.14
  - jinja2
  - lazy-loader
  - matplotlib-base
  - numba
  - numpy=2.4
  - openpyxl
  - pandas=3
  - pooch
  - pyarrow
  - rdata
  - regex
  - scikit-learn=1.9
  - scipy=1.17
  - seaborn-base=0.13
  - tqdm
