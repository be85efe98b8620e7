package signature

import (
	"strings"
	"testing"
)

func TestOverload(t *testing.T) {
	for symbol, want := range map[string]string{
		"_Z4fillPKfi": "float const*; int", "_Z4fillv": "", "_Z5applyPFifE": "int (*)(float)",
		"_Z3mapIdJlPcEEvPT_DpT0_": "double*; long; char*", "_Z3mapIdJEEvPT_DpT0_": "double*",
	} {
		if types, mangled := Overload(symbol); !mangled || strings.Join(types, "; ") != want {
			t.Errorf("%s: got %q, %t; want %q", symbol, types, mangled, want)
		}
	}
	if _, mangled := Overload("fill"); mangled {
		t.Error("fill is not mangled")
	}
}
