"""Finding the files of a class, and checking each so that none can harm another's result."""
