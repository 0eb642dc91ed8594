"""Bring openapi.json up to date: python -m scripts.write_openapi"""

import json
from pathlib import Path

from tagsift_service.app import app_of_routes

if __name__ == "__main__":
    text = json.dumps(app_of_routes().openapi(), indent=1, ensure_ascii=False)
    (Path(__file__).parents[1] / "openapi.json").write_text(text + "\n", encoding="utf-8")
