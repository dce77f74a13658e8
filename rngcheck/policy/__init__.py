"""What is reported of all that is found: selection, suppressions and the baseline."""
