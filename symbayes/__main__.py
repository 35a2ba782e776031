"""`python -m symbayes` is the `symbayes` command."""

from symbayes.cli import main

if __name__ == "__main__":
    main()
