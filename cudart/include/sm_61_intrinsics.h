// Some programs include this part of cuda_runtime.h by name.
#pragma once
#include "cuda_runtime.h"
