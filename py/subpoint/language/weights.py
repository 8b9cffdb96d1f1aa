"""The one table of weights by which readings are ranked.

A word is worth its inverse frequency among the tools' phrases: about 4 if one tool alone has it.
The weights were set by hand, against the requests and dialogues in `tests/language/`.
"""

from typing import Final

# A word counts in full in the strongest phrase that was said, and otherwise by one of these shares.
IN_A_FURTHER_PHRASE: Final = 0.8
AS_A_CUE: Final = 0.7
QUOTED: Final = 0.6
IN_PART_OF_A_PHRASE: Final = 0.5
AS_A_UNIT: Final = 0.4
IN_THE_DESCRIPTION: Final = 0.3
ANOTHER_TOOLS_WORD: Final = 0.3

# These speak for a reading, in the same measure as a word.
FILLER: Final = 0.6
UNKNOWN_WORD: Final = 2.5
IMPLIED_NOUN: Final = 0.5
SIDE_BY_SIDE: Final = 1.0
VALUE_READ: Final = 1.5

# These speak against it.
VALUE_UNREAD: Final = 3.0
NAME_UNKNOWN: Final = 1.0
ARGUMENT_MISSING: Final = 2.5
WHAT_IF_UNREAD: Final = 2.5
DEED_UNREAD: Final = 3.0
EDIT_FOR_A_QUESTION: Final = 3.5
ANALYSIS_FOR_A_STATEMENT: Final = 2.0
NEEDLESS_EDIT: Final = 2.0
GUESS: Final = 1.0
FURTHER_CALL: Final = 3.0
CHATTER: Final = 1.0
MOST_CHATTER: Final = 4.0

# A reading is proposed only if it reaches these.
LEAST_SCORE: Final = 1.2
LEAST_HINTS: Final = 1.2
LEAST_GUESS: Final = 2.8
RARE_UNIT: Final = 2.7
LEAST_SHARE_EXPLAINED: Final = 0.36
RUNNER_UP_SHARE: Final = 0.55

# A number goes to the field whose words stand nearest. These are in characters.
NEAR: Final = 22
NEARER_FOR_A_CUE_WORD: Final = 4
NEARER_IF_GIVEN_BEFORE: Final = 2
FAR: Final = 100

# A question about a result goes to the table and column with the most of these.
TABLE_NAMED: Final = 2.5
WORD_OF_A_TITLE: Final = 2.0
KIND_OF_QUANTITY: Final = 1.0
ONE_ROW_FOR_EACH: Final = 1.5
TITLE_WORD_UNSAID: Final = 0.2
LATER_TABLE: Final = 0.15
