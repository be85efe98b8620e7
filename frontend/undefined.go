package frontend

import (
	"strconv"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/lazy"
	"gpu2cpu/parallel"
)

// A definition gives an instruction the meaning that it has on a GPU, where C++ gives it none and LLVM would draw
// conclusions from that.
type definition struct {
	hint    string // a part of every line that matches, which is quicker to look for
	pattern lazy.Pattern
	// replacement is a template for regexp.Expand, in which %.ID is a new name.
	replacement string
}

var division = lazy.Regexp(`^  (%\S+) = ([su](?:div|rem)) (i\d+) ([^ ,]+), (%[^ ,\n]+|0)(.*)\n`)

const guardedDivision = "  %.ID = call $3 @llvm.umax.$3($3 $5, $3 1)$6\n  $1 = $2 $3 $4, %.ID$6\n"

var definitions = []definition{
	// Dividing by zero gives some value, so a later test of the divisor still counts.
	{"div i", division, guardedDivision},
	{"rem i", division, guardedDivision},
	// A float saturates at 32 bits, and is then truncated.
	{".sat.i", lazy.Regexp(`^  (%\S+) = call (i8|i16) @(llvm\.fpto[su]i\.sat)\.i\d+(\.\w+\(.*\))(.*)\n`),
		"  %.ID = call i32 @$3.i32$4$5\n  $1 = trunc i32 %.ID to $2$5\n"},
	// Zero has as many leading and trailing zeros as bits, and the least integer is its own magnitude.
	{"i1 true)", lazy.Regexp(`(@llvm\.(?:ctlz|cttz|abs)\.\w+\(.*), i1 true\)`), "$1, i1 false)"},
}

// defineUndefined rewrites a line of LLVM text if a definition applies to it. The id makes new names unique.
func defineUndefined(line string, id int) string {
	for _, d := range definitions {
		if strings.Contains(line, d.hint) && d.pattern().MatchString(line) {
			return d.pattern().ReplaceAllString(line, strings.ReplaceAll(d.replacement, "%.ID", "%defined."+strconv.Itoa(id)))
		}
	}
	return guardShift(line, id)
}

// unguardedDivisor imports a divisor without its guard against zero, which the IR's divisions do not need.
func (f *funcImporter) unguardedDivisor(v *llvm.Value) scalars {
	switch in := f.def(v); {
	case in.Op == "freeze":
		return frozen(f.unguardedDivisor(in.Args[0]))
	case (in.Op == "sext" || in.Op == "zext") && in.Type.Kind == llvm.Int && f.isDivisorGuard(in.Args[0]):
		return scalars{f.convert(in, f.unguardedDivisor(in.Args[0])[0])}
	case f.isDivisorGuard(v):
		return f.operand(in.Args[0])
	}
	return f.operand(v)
}

func (f *funcImporter) isDivisorGuard(v *llvm.Value) bool {
	in := f.def(v)
	return in.Callee != nil && strings.HasPrefix(in.Callee.Name, "llvm.umax.") && isConstant(in.Args[1], 1)
}

// asBool makes 1 of any byte but zero, such as one that cudaMemset wrote, where LLVM counts on loading 0 or 1.
func (f *funcImporter) asBool(load *llvm.Instr, values scalars) scalars {
	if !load.Ranged || load.Type.Kind != llvm.Int || load.Type.Bits != 8 {
		return values
	}
	return scalars{f.with(parallel.OpUMin, values[0], 1)}
}
