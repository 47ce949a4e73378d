int scaled(int value) { return FACTOR * value; }
