// The elementary functions that are computed in place, without a call.
#pragma once
#include "exponential.h"
#include "logarithm.h"
#include "power.h"
#include "trigonometry.h"
