// Package facts answers questions about the values of a kernel, for any pass. The queries keep no state and change
// nothing, and each says which way it errs.
//
//	affine.go      what a value is a sum of, and how it moves in a loop
//	range.go       the constants that bound it
//	footprint.go   the bytes that an access may touch in a launch
//	induction.go   how a loop counts
//	conditions.go  what a condition implies, and paths.go what a thread may go on to do
//	slice.go       what a value is computed from
//	pointers.go    what is done with a pointer; parallel.Analyse says what it points into
//	calls.go       what a call may reach
package facts
