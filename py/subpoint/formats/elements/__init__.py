"""Element sets are read and written here, as TLE and as OMM."""
