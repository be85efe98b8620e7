package half

import "testing"

func TestHalvesSurviveARoundTrip(t *testing.T) {
	for half := range uint16(0x7c01) {
		if got := FromFloat(-ToFloat(half)); got != half|0x8000 {
			t.Fatalf("minus %#x gave %#x", half, got)
		}
	}
}

func TestRounding(t *testing.T) {
	for x, want := range map[float64]uint16{1: 0x3c00, 2049: 0x6800, 2051: 0x6802, 65519: 0x7bff, 65520: 0x7c00, 0x1p-25: 0, 0x1.1p-25: 1} {
		if got := FromFloat(x); got != want {
			t.Errorf("%g gave %#x, want %#x", x, got, want)
		}
	}
}

func TestBFloats(t *testing.T) {
	for bfloat := range uint16(0x7f81) {
		if got := BFloatFromFloat(-BFloatToFloat(bfloat)); got != bfloat|0x8000 {
			t.Fatalf("minus %#x gave %#x", bfloat, got)
		}
	}
	// The third would go wrong if it were rounded to a float first.
	for x, want := range map[float64]uint16{257: 0x4380, 259: 0x4382, 257 + 0x1p-30: 0x4381, 3.4e38: 0x7f80, 0x1p-134: 0} {
		if got := BFloatFromFloat(x); got != want {
			t.Errorf("%g gave %#x, want %#x", x, got, want)
		}
	}
}
