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
