"""Every timing of tactree, as the Markdown at the end of docs/figures.md.

A section is a module. Its docstring is its heading and its method, and `rows` makes its table.
"""
