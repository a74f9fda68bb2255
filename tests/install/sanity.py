"""Runs ansible-test sanity on the archive's content, since it needs a real ansible_collections/ folder.

python tests/install/sanity.py [--offline] [arguments of ansible-test sanity]

--offline skips the tests for which ansible-test downloads pip's bootstrap script from ci-files.testing.ansible.com.
"""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from installs import CURRENT, TOOLS, build_archive, call, environment, snapshot

NEED_DOWNLOAD = (
    "ansible-doc",
    "changelog",
    "import",
    "pep8",
    "pylint",
    "runtime-metadata",
    "validate-modules",
    "yamllint",
)


def exceptions(collection):
    # meta/runtime.yml routes many modules to this one action.
    yield "plugins/action/module.py action-plugin-docs"
    # The collection is under Apache-2.0.
    for plugin in sorted([*collection.glob("plugins/modules/*.py"), *collection.glob("plugins/lookup/*.py")]):
        yield f"{plugin.relative_to(collection)} validate-modules:missing-gplv3-license"
    # The action of each takes an option that the module never sees.
    for name in ("backup", "marquez_images", "wheel_folder"):
        yield f"plugins/modules/{name}.py validate-modules:nonexistent-parameter-documented"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        collection = Path(scratch, "ansible_collections/lineage/stack")
        with tarfile.open(build_archive(snapshot(Path(scratch, "source")), Path(scratch, "dist"))) as archive:
            archive.extractall(collection, filter="data")
        (collection / "plugins/modules").unlink()
        shutil.move(collection / "library", collection / "plugins/modules")
        ignored = collection / f"tests/sanity/ignore-{CURRENT.rpartition('.')[0]}.txt"
        ignored.parent.mkdir(parents=True)
        ignored.write_text("".join(f"{line}\n" for line in exceptions(collection)))
        call("git", "init", cwd=collection)
        python = "{}.{}".format(*sys.version_info)
        skipped = [f"--skip-test={name}" for name in NEED_DOWNLOAD]
        arguments = [word for given in sys.argv[1:] for word in (skipped if given == "--offline" else [given])]
        command = [TOOLS / "ansible-test", "sanity", "--python", python, *arguments]
        path = f"{TOOLS}{os.pathsep}{os.environ['PATH']}"
        return subprocess.run(command, cwd=collection, env=environment(PATH=path)).returncode


if __name__ == "__main__":
    sys.exit(main())
