int main(void) { return many; }
