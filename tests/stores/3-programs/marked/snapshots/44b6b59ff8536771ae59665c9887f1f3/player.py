import os

print(os.urandom(1)[0])
