"""The stated limits. Each is checked before the work starts."""

import sys

FILE_BYTES = 100_000_000
BACKUP_BYTES = 500_000_000
FILE_OBJECTS = 100_000
FILE_LINES = 5_000_000
NAME_CHARACTERS = 10_000
FILE_STATES = 2_000
FILE_BURNS = 500
GATEWAYS = 2_000
TARGETS = 20_000
ANALYSIS_DAYS = 31
ECLIPSE_DAYS = 366
TABLE_ROWS = 10_000_000
MESSAGE_BYTES = 2_000_000
ATTACHMENTS = 5
ATTACHMENT_BYTES = 20_000_000
TOOL_ROUNDS = 16
MOST_WORKERS = 64
HISTORY_BYTES = 500_000
SNAPSHOT_BYTES = 16_000
RESULT_SUMMARY_BYTES = 8_000
LONGEST_TEXT = 300_000_000 if sys.platform == "emscripten" else sys.maxsize
"""A call may return a file of this many characters. The page copies it several times in 4 GB."""

FIRST_ROWS = 100
"""A result holds this many rows of a table itself. Longer columns are separate records."""
