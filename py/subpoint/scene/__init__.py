"""The immutable scene, its what-ifs, and the view that sits beside it."""
