print(128)
