package opt

import (
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
)

// Hoist moves the code that does not depend on the thread out of each thread loop, where it runs once:
//
//	parallel threads { %n = load %p; A(%n) }    =>    %n = load %p; parallel threads { A(%n) }
func Hoist(u *pass.Unit) {
	a := u.Analyse()
	for _, loop := range u.Func.ThreadLoops() {
		if len(loop.Args()) == 0 {
			rewrite.HoistInvariants(a, loop)
		}
	}
}
