"""A company's CA, and one certificate for these names: python company_ca.py FOLDER NAME...

trust.pem is for stack_ca_cert: that CA, beside those that this machine needs for its package index.
"""

import sys
from pathlib import Path

from lineage_agent import certificates
from sandbox import machine

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    certificates.ensure(sys.argv[2:], 1, folder=folder, group=None)
    bundles = filter(None, (machine.ca_bundle(), folder / "ca.pem"))
    (folder / "trust.pem").write_text("\n".join(bundle.read_text() for bundle in bundles))
