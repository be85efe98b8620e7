package target

import "testing"

func TestSelect(t *testing.T) {
	for _, test := range []struct {
		triple, cpu string
		want        Machine
	}{
		{"x86_64-linux-gnu", "x86-64-v3", Machine{Arch: X86, Level: 3}},
		{"x86_64-pc-linux-gnu", "znver4", Machine{Arch: X86, Level: 5, Tune: "znver4"}},
		{"arm64", "", Machine{Arch: ARM64}},
		{"aarch64-linux-gnu", "x86-64", Machine{}},
		{"aarch64-apple-darwin", "", Machine{}},
		{"", "pentium", Machine{}},
	} {
		got, err := Select(test.triple, test.cpu)
		if got.SLEEF = false; got != test.want || (err != nil) != (test.want == Machine{}) {
			t.Errorf("Select(%q, %q) = %v, %v", test.triple, test.cpu, got, err)
		}
	}
}

func TestHostSelectsItself(t *testing.T) {
	host := Host()
	if got, err := Select(host.Triple(), host.CPU()); got != host || err != nil || host.Cross() {
		t.Errorf("got %v, %v for %v", got, err, host)
	}
}
