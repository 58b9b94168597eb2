"""Write the config's JSON Schema, for editors, from the records that check it."""

from pathlib import Path

import yaml

from labelfold.pipeline.config.schema import Config

schema = yaml.safe_dump(Config.model_json_schema(), default_flow_style=None, width=100)
Path(__file__).with_name("config.schema.yaml").write_text(f"# Written by generate.py.\n{schema}")
