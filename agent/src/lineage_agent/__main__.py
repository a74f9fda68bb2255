import sys

from lineage_agent.cli import main

sys.exit(main())
