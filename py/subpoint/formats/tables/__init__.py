"""Delimited text and workbooks are read and written here, whatever their columns mean."""
