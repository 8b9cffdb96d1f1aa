"""Ground sites are read and written here, with their horizons, hardware, terms and demand."""
