"""Turn what was handed in into a program that can be started."""
