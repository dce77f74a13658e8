"""Applying the fixes that rules attach to findings."""
