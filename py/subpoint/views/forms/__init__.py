"""Any tool as a form."""
