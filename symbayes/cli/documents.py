"""The commands that write the catalogue's documents."""
