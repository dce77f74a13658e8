"""LibCST visitors that follow values through a program and emit events."""
