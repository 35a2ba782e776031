"""Reading: file, blocks, macros, tokens, syntax tree, and last its meaning."""
