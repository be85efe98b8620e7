package facts

import (
	"slices"

	"gpu2cpu/parallel"
)

// SliceOf returns the ops that compute v, operands first, going back as far as literals and the values that are
// given. It fails if there are more than most, or one that is not allowed.
func SliceOf(v *parallel.Value, most int, given func(*parallel.Value) bool, allowed func(*parallel.Op) bool) (ops []*parallel.Op, ok bool) {
	var fails func(v *parallel.Value) bool
	fails = func(v *parallel.Value) bool {
		op := v.Def()
		if v.IsLiteral() || given(v) || slices.Contains(ops, op) {
			return false
		}
		if most--; op == nil || most < 0 || !allowed(op) || slices.ContainsFunc(op.Args(), fails) {
			return true
		}
		ops = append(ops, op)
		return false
	}
	ok = !fails(v)
	return ops, ok
}

// maxSlice bounds the ops that the queries below look at. Beyond it they err by saying no.
const maxSlice = 64

// isPureIn reports whether v is a pure function of values from outside a loop, and of nothing that varies.
func isPureIn(v *parallel.Value, loop *parallel.Op, varies func(*parallel.Value) bool) bool {
	_, ok := SliceOf(v, maxSlice, func(x *parallel.Value) bool { return !loop.Defines(x) && !varies(x) },
		func(op *parallel.Op) bool { return op.IsPure() && !varies(op.Result()) })
	return ok
}

// IsInvariant reports whether v is the same on every trip of a for or while.
func IsInvariant(v *parallel.Value, loop *parallel.Op) bool {
	return isPureIn(v, loop, func(*parallel.Value) bool { return false })
}

// IsParameter reports whether v is an argument of its function.
func IsParameter(v *parallel.Value) bool {
	return !v.IsLiteral() && v.Def() == nil && v.Region().Owner() == nil
}

// IsCounter reports whether v is the counter of a for.
func IsCounter(v *parallel.Value) bool {
	if v.IsLiteral() || v.Def() != nil {
		return false
	}
	loop := v.Region().Owner()
	return loop != nil && loop.Code == parallel.OpFor && v == loop.Counter()
}

// IsBlockConstant reports whether a value of a kernel is the same in all the threads of a block, for as long as it runs.
func IsBlockConstant(v *parallel.Value) bool {
	_, ok := SliceOf(v, maxSlice, IsParameter, func(op *parallel.Op) bool { return op.IsPure() && !readsThread(op) })
	return ok && !v.IsUndef()
}

// LaunchConstant returns the ops that compute a value of a kernel from its parameters and dimensions alone, if any do.
func LaunchConstant(v *parallel.Value) (ops []*parallel.Op, ok bool) {
	return SliceOf(v, maxSlice, IsParameter, func(op *parallel.Op) bool {
		return op.IsPure() && !readsThread(op) && op.Code != parallel.OpBlockIdx && op.Code != parallel.OpAddr && op.Code != parallel.OpFromShared
	})
}

// IsLaunchConstant reports whether LaunchConstant succeeds.
func IsLaunchConstant(v *parallel.Value) bool {
	_, ok := LaunchConstant(v)
	return ok
}

func readsThread(op *parallel.Op) bool {
	return op.Code == parallel.OpThreadIdx || op.Code == parallel.OpThreadID
}
