#pragma once

#include <stddef.h>

/// Carries out the orders for a stage. Returns the error that the call is to give, or 0.
/// `bytes` is what the call is about to hand back, if anything.
int misbehave(const char* stage, unsigned char* bytes, size_t size);

/// Orders with `if=` look at the program that was made last.
void remember_source(char* source);
