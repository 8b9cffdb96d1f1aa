"""`python -m subpoint`."""

import sys

from subpoint.cli import main

sys.exit(main())
