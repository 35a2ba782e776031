"""Terms as LaTeX or as Unicode, in the notation of a textbook."""
