"""`--verify`: run a program several times, and prove which lines make its output vary."""
