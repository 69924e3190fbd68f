"""Turn a submission's files into a program that can be started."""
