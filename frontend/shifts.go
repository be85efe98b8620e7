package frontend

import (
	"fmt"
	"strconv"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/lazy"
)

// On a GPU a shift by the width or more moves every bit out, and (1u << n) - 1 is a common way to get a mask of up to 32
// bits. To LLVM that is poison, as soon as inlining or unrolling shows it the amount. So shifts are guarded before the
// optimiser runs, and lose the guard afterwards, since the IR's shifts need none.

var shiftInstr = lazy.Regexp(`^  (%\S+) = (shl|lshr|ashr) i(\d+) ([^ ,]+), ([^ ,\n]+)(, !dbg !\d+)?\n$`)

// guardShift rewrites a line of LLVM text if it is a shift whose amount may be too large. The id makes new names unique.
func guardShift(line string, id int) string {
	if !strings.Contains(line, " = shl ") && !strings.Contains(line, "shr i") {
		return line
	}
	match := shiftInstr().FindStringSubmatch(line)
	if match == nil {
		return line
	}
	width, _ := strconv.Atoi(match[3])
	if amount, err := strconv.Atoi(match[5]); err == nil && 0 <= amount && amount < width {
		return line
	}
	guarded := `  %shift.fits.ID = icmp ult TYPE AMOUNT, WIDTH DEBUG
  %shift.ID = OP TYPE VALUE, AMOUNT DEBUG
  RESULT = select i1 %shift.fits.ID, TYPE %shift.ID, TYPE 0 DEBUG
`
	if match[2] == "ashr" {
		guarded = `  %shift.ID = call TYPE @llvm.umin.TYPE(TYPE AMOUNT, TYPE LAST) DEBUG
  RESULT = ashr TYPE VALUE, %shift.ID DEBUG
`
	}
	return strings.NewReplacer("RESULT", match[1], "OP", match[2], "TYPE", "i"+match[3], "VALUE", match[4], "AMOUNT", match[5],
		" DEBUG", match[6], "WIDTH", match[3], "LAST", fmt.Sprint(width-1), "ID", fmt.Sprint(id)).Replace(guarded)
}

// unguardShift imports a select that only guards a shift as that shift, or returns nil.
func (f *funcImporter) unguardShift(in *llvm.Instr) scalars {
	if in.Op != "select" || in.Type.Kind != llvm.Int {
		return nil
	}
	test, fitting, otherwise, limit := f.def(in.Args[0]), in.Args[1], in.Args[2], int64(in.Type.Bits)
	switch {
	case test.Op == "icmp" && predicate(test) == "ugt":
		fitting, otherwise, limit = otherwise, fitting, limit-1
	case test.Op != "icmp" || predicate(test) != "ult":
		return nil
	}
	shift := f.def(fitting)
	if shift.Op != "shl" && shift.Op != "lshr" || !isConstant(otherwise, 0) || !isConstant(test.Args[1], limit) {
		return nil
	}
	amount := shift.Args[1]
	if widened := f.def(amount); widened.Op == "zext" && test.Args[0].Type != amount.Type {
		amount = widened.Args[0]
	}
	if amount.Kind != llvm.Local || amount.Name != test.Args[0].Name {
		return nil
	}
	// The shift's own flags hold only under the guard.
	return scalars{f.Binary(integerOps[shift.Op], f.scalar(shift.Args[0]), f.scalar(shift.Args[1]))}
}

func isConstant(v *llvm.Value, want int64) bool {
	n, ok := constantInt(v)
	return ok && n == want
}
