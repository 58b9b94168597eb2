# For `--software-deployment-method conda`. Jobs load labelfold itself from where the workflow is.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - charset-normalizer
  - defusedxml
  - filelock
  - jinja2
  - joblib
  - lazy-loader
  - matplotlib-base
  - numba
  - numpy=2.4
  - openpyxl
  - pandas=3
  - platformdirs
  - pooch
  - psutil
  - pyarrow
  - pydantic>=2.9
  - pystemmer
  - pyyaml
  - rdata
  - regex
  - requests
  - scikit-learn=1.9
  - scipy=1.17
  - seaborn-base=0.13
  - tabulate
  - threadpoolctl
  - tqdm
  - urllib3>=2.6.3
  # For sentence embeddings.
  - huggingface_hub
  - onnxruntime
  - tokenizers
  - pip
  - pip:
      # conda-forge's imbalanced-learn 0.14.0 fails with scikit-learn 1.9, and its 0.14.1 bars it.
      - imbalanced-learn>=0.14.1,<0.15
      - selectolax
      - stopwordsiso
