def number():
    return "seven"
