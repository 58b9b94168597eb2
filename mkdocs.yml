site_name: labelfold
site_dir: site
exclude_docs: "*.py"
theme: {name: readthedocs, highlightjs: false}
hooks: [docs/hooks.py]
markdown_extensions: [pymdownx.superfences]
validation: {omitted_files: warn, anchors: warn, unrecognized_links: warn}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            # Docstrings describe parameters in groups, and attributes that fitting adds.
            docstring_options: {warnings: false}
            merge_init_into_class: true
            separate_signature: true
            show_source: false
            show_root_toc_entry: false
            filters: ["!^_"]
nav:
  - Contents: index.md
  - Guides:
      - Your own data: own-data.md
      - How far to trust the tags: quality.md
      - Your own method: own-method.md
      - Choosing a method: choosing.md
      - Discovering labels: discovery.md
      - Text and embeddings: text.md
      - With scikit-learn: methods-sklearn.md
      - With Snakemake: snakemake.md
      - Reruns: reruns.md
      - Archiving: archive.md
      - Clusters: clusters.md
  - Reference:
      - Configuration: reference/configuration.md
      - Tables: reference/tables.md
      - Datasets: reference/datasets.md
      - Metrics: reference/metrics.md
      - Results: reference/results.md
      - The tagging folder: reference/tagging-folder.md
      - KernelStack: reference/methods-kernel-stack.md
      - The discoverers: reference/methods-discovery.md
      - DLCL and its rivals: reference/methods-dlcl.md
      - The binary relevance family: reference/methods-relevance.md
      - Architecture: architecture.md
  - Evidence:
      - All methods side by side: evidence/benchmark.md
      - KernelStack, measured: evidence/kernel-stack.md
      - Reproduction: evidence/reproduction.md
      - Discovery: evidence/discovery.md
      - Teaching: evidence/teaching.md
      - Verdicts and audits: evidence/tagging.md
      - Performance: evidence/performance.md
  - Commands and API:
      - reference/commands.md
      - reference/api-data.md
      - reference/api-features.md
      - reference/api-methods.md
      - reference/api-metrics.md
      - reference/api-tagging.md
      - reference/api-other.md
