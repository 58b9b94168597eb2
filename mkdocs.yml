site_name: labelfold
site_dir: site
exclude_docs: "*.py"
theme: {name: readthedocs, highlightjs: false}
hooks: [docs/hooks.py]
markdown_extensions: [pymdownx.superfences]
validation: {omitted_files: warn, anchors: warn, unrecognized_links: warn}
plugins:
  - search
  - mkdocs-typer2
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
