"""The script that starts every job.

It loads labelfold from the folder that it is in. A job then runs the very code that was
fingerprinted, even in a conda environment that holds only the dependencies.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if __name__ == "__main__":
    spec = spec_from_file_location("labelfold", Path(__file__).parents[1] / "__init__.py")
    assert spec is not None
    assert spec.loader is not None
    sys.modules["labelfold"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["labelfold"])

    from labelfold.pipeline.runner import main

    main(*sys.argv[1:])
