"""Where the workflow's files are, in a checkout or an installation, and whose a file is."""

import sysconfig
from pathlib import Path

PACKAGE_ROOT = Path(__file__).resolve().parents[1]
_PACKAGED = PACKAGE_ROOT / "_workflow"
WORKFLOW_ROOT = _PACKAGED if _PACKAGED.is_dir() else PACKAGE_ROOT.parents[1]
PUBLISHED = WORKFLOW_ROOT / "workflow/resources/published"
LAUNCHER = str(PACKAGE_ROOT / "pipeline/launch/launcher.py")
# Set by `labelfold run`, which shows a progress bar in place of Snakemake's log.
BRIEF_VARIABLE = "LABELFOLD_BRIEF"
PYTHON_FOLDERS = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib")]


def is_installed(path: Path) -> bool:
    """Whether a file belongs to Python or to an installed package, and so is not edited."""
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_packages or any(map(path.is_relative_to, PYTHON_FOLDERS))
