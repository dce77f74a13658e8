"""Measurements of rngcheck on published packages. Run each as `python -m benchmarks.NAME`."""
