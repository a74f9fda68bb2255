"""Finds interpreters on this machine, as uv may not be able to download one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path


def find(*versions):
    """The first of these, such as "3.13", that runs: this one, one on PATH, or one of pyenv. Else None."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    for version in versions:
        if version == "{}.{}".format(*sys.version_info):
            return sys.executable
        for program in (shutil.which(f"python{version}"), *pyenv.glob(f"versions/{version}.*/bin/python")):
            # pyenv puts a launcher on PATH for each of its versions, and only those that are selected work.
            if program and not subprocess.run([program, "-c", ""], capture_output=True).returncode:
                return str(program)
    return None
