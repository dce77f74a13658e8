"""Runs inside the user's processes, on their interpreter. It imports only the standard library."""
