import os


def number():
    return os.urandom(1)[0]
