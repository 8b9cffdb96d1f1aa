"""The operations record: commits, marks, hand-overs and the bill."""
