"""Terms, facts and claims: the language that every other layer speaks."""
