"""Documents, slides, figures and reports: the only layer that knows an output format."""
