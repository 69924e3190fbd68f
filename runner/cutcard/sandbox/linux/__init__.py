"""Confinement on Linux.

`client` runs in the runner. The other modules run in the template process and its children,
so they import little: every page that the template holds makes each fork slower.
"""
