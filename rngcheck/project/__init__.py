"""Finding, reading and outlining the files of a project."""
