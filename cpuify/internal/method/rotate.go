package method

import (
	"slices"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// RotateWhiles moves the second region of each while under its condition:
//
//	%r = while %a (%x) { A; condition %c, %v } do (%w) { B; yield %y }
//
// becomes
//
//	%_, %r = while %a, undef (%x, %_) { A; %z = if %c { B; yield %y } else { yield undef }; condition %c, %z, %v }
func RotateWhiles(u *pass.Unit) {
	for _, loop := range u.Func.Body.Collect(parallel.Is(parallel.OpWhile)) {
		if len(loop.Regions()) > 1 {
			rotateWhile(loop)
		}
	}
}

func rotateWhile(loop *parallel.Op) {
	carried := len(loop.Inits())
	inits := slices.Concat(loop.Inits(), rewrite.Undefs(loop.Results()))
	rotated := parallel.Before(loop).DoWhile(inits, func(b *parallel.Builder, args []*parallel.Value) (*parallel.Value, []*parallel.Value) {
		tested := b.Inline(loop.Body(), args[:carried]...)
		cond, values := tested[0], tested[1:]
		rest := b.If(cond, func(b *parallel.Builder) []*parallel.Value {
			return b.Inline(loop.Regions()[1], values...)
		}, rewrite.Yielding(rewrite.Undefs(loop.Inits())...))
		return cond, slices.Concat(rest.Results(), values)
	})
	rotated.Flags = loop.Flags
	loop.ReplaceWith(rotated.Results()[carried:]...)
}
