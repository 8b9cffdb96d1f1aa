"""Files in and out: element sets, gateway lists, tables, calendars and tracks."""
