"""The judge of every step: `kernel.judge.check(claim, facts)`."""
