// Of pipelines, the C interface is supported.
#pragma once
#include "cuda_pipeline_primitives.h"
