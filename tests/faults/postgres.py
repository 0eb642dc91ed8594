"""A PostgreSQL server of the test's own, which it is free to stop."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.service.harness import free_port, require


def program(name):
    """Debian keeps the server's programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(require(debian[-1] if debian else shutil.which(name), f"PostgreSQL's {name}"))


class Cluster:
    def __init__(self):
        self.pg_ctl, self.port = program("pg_ctl"), free_port()
        self.url = f"postgresql://tagsift@127.0.0.1:{self.port}/postgres"
        self.user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
        self.folder = Path(tempfile.mkdtemp(prefix="tagsift-postgres-"))
        if self.user:
            shutil.chown(self.folder, self.user)

    def __enter__(self):
        self.control("init", "-o", "--username=tagsift --auth=trust --encoding=UTF8 --no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off"
        self.control("start", "-o", options, "-l", self.folder / "log")

    def crash(self):
        self.control("stop", "--mode", "immediate")

    def control(self, *arguments):
        command = [self.pg_ctl, *arguments, "--silent", "-D", self.folder / "data"]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True)
