def number():
    return 0
