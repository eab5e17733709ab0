"""pathfix is a program of its own. This package only lets `python -m pathfix` start it."""
