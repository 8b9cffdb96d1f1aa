"""Solar arrays and batteries: arrays in, arrays out."""
