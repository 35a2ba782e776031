"""The functions and result types that `symbayes` makes public."""
