// Declares the IR's math functions.
#pragma once
#include "primitives.h"

#define __GPU2CPU_UNARY(kind) __GPU2CPU_MATH(kind, f32, float, float); __GPU2CPU_MATH(kind, f64, double, double);
#define __GPU2CPU_BINARY(kind) __GPU2CPU_MATH(kind, f32, float, float, float); __GPU2CPU_MATH(kind, f64, double, double, double);
#define __GPU2CPU_TERNARY(kind) __GPU2CPU_MATH(kind, f32, float, float, float, float); __GPU2CPU_MATH(kind, f64, double, double, double, double);
