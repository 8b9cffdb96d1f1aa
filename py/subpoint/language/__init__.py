"""Plain words as tool calls, in four steps: tokenise, extract, rank and fill.

`words` tokenises, `request` extracts the values, `ranking` chooses the tool, and `fillers` puts
the values into its arguments. `proposals` is the way in.
"""
