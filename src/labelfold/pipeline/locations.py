"""Where the Snakefile, its rules and its resources are, in a checkout or an installation."""

from pathlib import Path

PACKAGE_ROOT = Path(__file__).resolve().parents[1]
_PACKAGED = PACKAGE_ROOT / "_workflow"
WORKFLOW_ROOT = _PACKAGED if _PACKAGED.is_dir() else PACKAGE_ROOT.parents[1]
SCHEMA = WORKFLOW_ROOT / "workflow/schemas/config.schema.yaml"
PUBLISHED = WORKFLOW_ROOT / "workflow/resources/published"
