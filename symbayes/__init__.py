"""Derive, prove, check and typeset the mathematics of Bayesian decision theory."""
