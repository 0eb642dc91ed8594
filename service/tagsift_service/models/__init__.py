"""Models as resources: read, run, evaluate, export, import and delete them."""
