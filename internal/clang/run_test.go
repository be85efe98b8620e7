package clang

import (
	"strings"
	"testing"
)

func TestAFullDiskIsOneLine(t *testing.T) {
	compiler, err := Find()
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = compiler.Run(t.Context(), []byte("int x;"), "-c", "-x", "c", "-", "-o", "/dev/full")
	if err == nil || !strings.Contains(err.Error(), "cannot write its output: no space left on device") || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v", err)
	}
}
