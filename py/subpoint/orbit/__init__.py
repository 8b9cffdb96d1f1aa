"""Time, frames, SGP4, the Sun and visibility: arrays in, arrays out."""
