"""Everything that Subpoint can do, each thing declared once."""
