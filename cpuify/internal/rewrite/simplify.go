package rewrite

import (
	"math/bits"

	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// Simplify folds constants, shares equal pure ops, turns small ifs into selects, and removes dead code.
// It leaves peepholes to LLVM, and does only what makes our own analyses see more.
func Simplify(f *parallel.Func) {
	s := simplifier{available: map[expression]*parallel.Value{}}
	s.region(f.Body)
	RemoveDeadCode(f)
}

type simplifier struct {
	available map[expression]*parallel.Value
}

// expression identifies the value of a pure op.
type expression struct {
	code          parallel.Opcode
	kind          parallel.Kind
	symbol        string
	scale, offset int64
	flags         parallel.Flags
	result        parallel.Type
	args          [3]operand
}

type operand struct {
	value *parallel.Value // nil for a literal
	typ   parallel.Type
	bits  uint64
	undef bool
}

func expressionOf(op *parallel.Op) expression {
	e := expression{code: op.Code, kind: op.Kind, symbol: op.Symbol, scale: op.Scale, offset: op.Offset, flags: op.Flags, result: op.Result().Type}
	for i, arg := range op.Args() {
		e.args[i] = operand{value: arg}
		if arg.IsLiteral() {
			e.args[i] = operand{typ: arg.Type, bits: arg.Bits(), undef: arg.IsUndef()}
		}
	}
	return e
}

func (s *simplifier) region(r *parallel.Region) {
	var added []expression
	for op := r.First(); op != nil; {
		prev, next := op.Prev(), op.Next()
		switch {
		case op.IsPure():
			added = s.pure(op, added)
		case s.structured(op):
			// What took op's place has yet to be shared with the code around it.
			if next = r.First(); prev != nil {
				next = prev.Next()
			}
		}
		op = next
	}
	for _, e := range added {
		delete(s.available, e)
	}
}

func (s *simplifier) pure(op *parallel.Op, added []expression) []expression {
	canonicalise(op)
	if v := parallel.Fold(op, op.Args()); v != nil {
		op.ReplaceWith(v)
		return added
	}
	if op.Code == parallel.OpShuffle {
		return added
	}
	e := expressionOf(op)
	if v, ok := s.available[e]; ok {
		op.ReplaceWith(v)
		return added
	}
	s.available[e] = op.Result()
	return append(added, e)
}

func canonicalise(op *parallel.Op) {
	if len(op.Args()) < 2 {
		return
	}
	x, y := op.Arg(0), op.Arg(1)
	switch {
	case x.IsConst() && !y.IsConst() && (op.Code.Commutes() || op.Code == parallel.OpICmp):
		op.SetArg(0, y)
		op.SetArg(1, x)
		if op.Code == parallel.OpICmp {
			op.Kind = op.Kind.Swapped()
		}
	case op.Code == parallel.OpSelect && x.Type == y.Type && op.Arg(2).IsInt(0):
		op.Code = parallel.OpAnd
		op.RemoveArg(2)
	case op.Code == parallel.OpSelect && x.Type == y.Type && y.IsInt(-1):
		op.Code = parallel.OpOr
		op.RemoveArg(1)
	case op.Code == parallel.OpUDiv && isPowerOfTwo(y):
		op.Code = parallel.OpLShr
		op.SetArg(1, parallel.Const(y.Type, uint64(bits.TrailingZeros64(y.Bits()))))
	case op.Code == parallel.OpURem && isPowerOfTwo(y):
		op.Code = parallel.OpAnd
		op.SetArg(1, parallel.Const(y.Type, y.Bits()-1))
	}
}

func isPowerOfTwo(v *parallel.Value) bool {
	return v.IsConst() && v.Type.Bits <= 64 && bits.OnesCount64(v.Bits()) == 1
}

// structured simplifies an op that is not pure, and reports whether it replaced it with other ops.
func (s *simplifier) structured(op *parallel.Op) bool {
	if op.Code == parallel.OpIf && op.Cond().IsLiteral() {
		arm := op.Else()
		if op.Cond().IsInt(-1) {
			arm = op.Then()
		}
		op.ReplaceWith(parallel.Before(op).Inline(arm)...)
		return true
	}
	for _, r := range op.Regions() {
		s.region(r)
	}
	switch {
	case op.Code == parallel.OpIf:
		return simplifyIf(op)
	case op.IsLoop() && len(op.Regions()) == 1:
		return simplifyLoop(op)
	}
	return false
}

// maxSpeculated bounds the ops that are moved out of an if, to run whether or not they are needed.
const maxSpeculated = 12

// simplifyIf computes up front the results that are cheap and the same on both paths, undef aside. If that can be
// done for all of them and nothing else happens in the if, they become selects.
func simplifyIf(op *parallel.Op) (replaced bool) {
	if op.Flags.Has(parallel.Likely | parallel.Unlikely) {
		return false
	}
	vanishes := true
	for _, arm := range op.Regions() {
		n := 0
		for inner := arm.First(); vanishes && !inner.IsTerminator(); inner = inner.Next() {
			n++
			vanishes = IsCheap(inner) && n <= maxSpeculated
		}
	}
	b := parallel.Before(op)
	if vanishes {
		x, y := b.Inline(op.Then()), b.Inline(op.Else())
		for i := range x {
			x[i] = b.Select(op.Cond(), x[i], y[i])
		}
		op.ReplaceWith(x...)
		return true
	}
	for i, result := range op.Results() {
		x, y := op.Then().Yielded()[i], op.Else().Yielded()[i]
		if x.IsUndef() {
			x, y = y, x
		}
		if len(result.Uses()) == 0 || !y.IsUndef() && !y.Same(x) {
			continue
		}
		if chain, ok := facts.SliceOf(x, maxSpeculated, func(v *parallel.Value) bool { return !op.Defines(v) }, IsCheap); ok {
			for _, inner := range chain {
				b.Move(inner)
			}
			result.ReplaceWith(x)
		}
	}
	return false
}

// IsCheap reports whether op is pure and takes about one instruction.
func IsCheap(op *parallel.Op) bool {
	switch op.Code {
	case parallel.OpSDiv, parallel.OpUDiv, parallel.OpSRem, parallel.OpURem:
		return op.Arg(1).IsConst()
	case parallel.OpMath:
		return op.Kind == parallel.FMA || op.Kind == parallel.MulAdd || op.Combiner() != "" || op.Kind == "fabs"
	}
	return op.IsPure() && op.Code != parallel.OpFDiv
}

func simplifyLoop(loop *parallel.Op) (replaced bool) {
	body := loop.Body()
	if loop.Code == parallel.OpWhile && (body.Terminator().Cond().IsInt(0) || countsForEver(loop)) {
		loop.ReplaceWith(parallel.Before(loop).Inline(body, loop.Inits()...)[1:]...)
		return true
	}
	for i, carried := range loop.Carried() {
		switch init, next := loop.Inits()[i], body.Yielded()[i]; {
		case next == carried || next.Same(init):
			carried.ReplaceWith(init)
			loop.Results()[i].ReplaceWith(init)
		case loop.Code == parallel.OpWhile && !loop.Defines(next):
			loop.Results()[i].ReplaceWith(next)
		}
	}
	return false
}

// countsForEver reports whether a while never ends once it repeats, and would be dead code but for its counts. A spin
// on a flag that is not volatile is such a loop.
func countsForEver(loop *parallel.Op) bool {
	body := loop.Body()
	matters := func(op *parallel.Op) bool { return op.LeavesTrace() && op.Code != parallel.OpCount }
	return !loop.Defines(body.Terminator().Cond()) && loop.Flags == 0 && body.Find(matters) == nil && body.Find(parallel.Is(parallel.OpCount)) != nil
}
