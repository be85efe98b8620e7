package opt

import (
	"slices"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/cpuify/internal/simd"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// With these limits, no sum of rows comes near the range of an i32.
const (
	maxSharedPitch = 1 << 10 // elements
	maxRowsOfTerm  = 1 << 14
	maxRows        = 64 * maxRowsOfTerm // an address has no more terms than that
)

// TransposeShared stores a shared array by columns, if neighbouring threads are mostly a row apart in it:
//
//	a[threadIdx.x * 33 + k]    =>    a[k * 32 + threadIdx.x]
//
// A row is however many elements lie between the threads, so a diagonal or one field of some records is a column too. It is
// sound since every access to the array is seen, and all go through the same permutation.
func TransposeShared(u *pass.Unit) {
	if u.Module.Debug != nil || u.Func.Body.Find(func(op *parallel.Op) bool { return op.IsCall() || op.Code == parallel.OpFromShared }) != nil {
		return
	}
	arrays := sharedArrays(u)
	if len(arrays) == 0 {
		return
	}
	a := u.AnalyseVectors()
	var chosen []transposition
	for _, array := range arrays {
		if t, ok := array.bestTransposition(a, u.VectoriserOptions()); ok {
			chosen = append(chosen, t)
		}
	}
	for _, t := range slices.DeleteFunc(slices.Clone(chosen), func(t transposition) bool { return t.leavesGathers(a, chosen) }) {
		u.Remark(t.cause.Pos, diag.Optimised, "this shared array is stored by columns, since neighbouring threads are %d elements apart", t.pitch)
		for _, x := range t.accesses {
			x.op.SetArg(0, t.address(x))
		}
	}
}

// sharedArray is a shared variable that is only accessed as whole elements of one size.
type sharedArray struct {
	variable *parallel.Global
	size     int64 // of an element
	block    [3]int
	accesses []elementAccess
}

// elementAccess is an access whose index is a constant and some terms.
type elementAccess struct {
	op       *parallel.Op
	constant int64
	terms    []facts.Term
}

func sharedArrays(u *pass.Unit) (arrays []*sharedArray) {
	bySymbol, refused := map[string]*sharedArray{}, map[*sharedArray]bool{}
	for _, addr := range u.Func.Body.Collect(parallel.Is(parallel.OpAddr)) {
		g := u.Module.Global(addr.Symbol)
		if g == nil || g.Space != parallel.SharedSpace || g.Dynamic {
			continue
		}
		if bySymbol[g.Name] == nil {
			bySymbol[g.Name] = &sharedArray{variable: g, block: u.Func.Kernel.Block}
			arrays = append(arrays, bySymbol[g.Name])
		}
		array, uses := bySymbol[g.Name], facts.UsesOf(addr.Result())
		refused[array] = refused[array] || uses.Escapes || slices.ContainsFunc(uses.Accesses, func(op *parallel.Op) bool { return !array.add(op) })
	}
	return slices.DeleteFunc(arrays, func(array *sharedArray) bool { return refused[array] || array.size == 0 })
}

// add fails unless op accesses one element.
func (s *sharedArray) add(op *parallel.Op) bool {
	if !facts.IsAccess(op) || op.Align != 0 || op.AccessType().IsVector() || s.size != 0 && s.size != op.AccessType().ElemSize() {
		return false
	}
	s.size = op.AccessType().ElemSize()
	x := elementAccess{op: op}
	for _, term := range facts.TermsOf(op.Addr()) {
		at := slices.IndexFunc(x.terms, func(other facts.Term) bool { return other.Value == term.Value })
		switch n, constant := term.Value.Int(); {
		case term.Value.DefinedBy(parallel.OpAddr) != nil:
		case term.Value.Type == parallel.Ptr:
			return false
		case constant:
			x.constant += n * term.Factor
		case at >= 0:
			x.terms[at].Factor += term.Factor
		default:
			x.terms = append(x.terms, term)
		}
	}
	whole := x.constant%s.size == 0 && s.variable.Size%s.size == 0
	for i, term := range x.terms {
		whole, x.terms[i].Factor = whole && term.Factor%s.size == 0, term.Factor/s.size
	}
	x.constant /= s.size
	s.accesses = append(s.accesses, x)
	return whole
}

// transposition takes an array as rows of some pitch, and stores its columns one after another.
type transposition struct {
	*sharedArray
	pitch    int64
	mirrored bool         // the whole is then reversed, for threads that go up the columns
	cause    *parallel.Op // an access that gains
}

// bestTransposition tries the distance between the threads in the array's most costly access.
func (s *sharedArray) bestTransposition(a *parallel.Analysis, opts simd.Options) (transposition, bool) {
	const worthwhile = 0.6
	t := transposition{sharedArray: s}
	var before, after, most float64
	for _, x := range s.accesses {
		layout := a.Of(x.op.Addr()).Layout
		cost := s.trips(x.op) * simd.AccessCost(x.op, layout, opts)
		if before += cost; cost > most && !layout.IsDynamic {
			most, t.pitch, t.mirrored, t.cause = cost, max(layout.Stride, -layout.Stride)/s.size, layout.Stride < 0, x.op
		}
	}
	if t.pitch < 2 || t.pitch > maxSharedPitch || 2*t.pitch > s.length() {
		return t, false
	}
	for _, x := range s.accesses {
		after += s.trips(x.op) * simd.AccessCost(x.op, t.layout(a, x), opts)
	}
	return t, after < worthwhile*before
}

// leavesGathers reports whether another shared array would still be gathered beside the access that gains. That code had
// then better stay scalar, which the transposition would slow down.
func (t transposition) leavesGathers(a *parallel.Analysis, chosen []transposition) bool {
	return t.cause.Parent().Find(func(op *parallel.Op) bool {
		if op.Code != parallel.OpLoad || a.Of(op.Addr()).Space != parallel.SharedSpace || !simd.IsScattered(a, op) {
			return false
		}
		array := facts.RootOf(op.Addr()).DefinedBy(parallel.OpAddr)
		return !slices.ContainsFunc(chosen, func(other transposition) bool { return array != nil && other.variable.Name == array.Symbol })
	}) != nil
}

func (s *sharedArray) length() int64 { return s.variable.Size / s.size }

// trips guesses how often a thread makes an access.
func (s *sharedArray) trips(op *parallel.Op) float64 {
	const assumed, most = 8, 64
	trips := 1.0
	for ; op != nil; op = op.Outer() {
		switch {
		case op.Code == parallel.OpFor && op.Step().IsInt(1) && facts.RangeOf(op.Counter(), s.block).Most < most:
			trips *= float64(facts.RangeOf(op.Counter(), s.block).Most + 1)
		case op.IsLoop():
			trips *= assumed
		}
	}
	return trips
}

// layout predicts how an access will lie.
func (t transposition) layout(a *parallel.Analysis, x elementAccess) parallel.Layout {
	l := a.Of(x.op.Addr()).Layout
	leavesColumn := slices.ContainsFunc(x.terms, func(term facts.Term) bool {
		return !a.Of(term.Value).Layout.IsUniform() && t.rowsOf(term)*t.pitch != term.Factor
	})
	if leavesColumn || l.IsDynamic {
		return parallel.Layout{IsDynamic: true}
	}
	return parallel.Layout{Stride: l.Stride / t.pitch * t.direction()}
}

func (t transposition) direction() int64 {
	if t.mirrored {
		return -1
	}
	return 1
}

// most bounds a term's value, which is not negative if that is small.
func (t transposition) most(term facts.Term) int64 {
	const threads = parallel.MaxBlockThreads
	block := t.block
	if block == [3]int{} {
		block = [3]int{threads, threads, threads}
	}
	return int64(min(facts.RangeOf(term.Value, block).Most, 1<<31))
}

// rowsOf returns how many whole rows a step of a term makes. It is 0 for a term that may be large, or may wrap.
func (t transposition) rowsOf(term facts.Term) int64 {
	rows := floorDivide(term.Factor, t.pitch)
	if max(rows, -rows) > maxRowsOfTerm/max(t.most(term), 1) {
		return 0
	}
	return rows
}

// address computes where an access's element now is. It divides only what is not known to stay within a row.
func (t transposition) address(x elementAccess) *parallel.Value {
	b := parallel.Before(x.op)
	plus := func(sum, v *parallel.Value, factor int64) *parallel.Value {
		return b.Binary(parallel.OpAdd, rewrite.With(b, parallel.OpMul, b.Convert(parallel.OpTrunc, v, parallel.I32), factor), sum)
	}
	addr, step := b.Value(parallel.OpAddr, parallel.Attrs{Symbol: t.variable.Name}, parallel.Ptr), t.size*t.direction()
	move := func(elements *parallel.Value, times int64) {
		addr = b.Offset(addr, b.Convert(parallel.OpSExt, elements, parallel.I64), times*step)
	}
	row := t.rowsOf(facts.Term{Value: rewrite.Int32(1), Factor: x.constant})
	first := x.constant - row*t.pitch
	column, inRow, last := rewrite.Int32(int(first)), 0 <= first && first < t.pitch, first
	for _, term := range x.terms {
		rows := t.rowsOf(term)
		if rows != 0 {
			move(term.Value, rows)
		}
		if rest := term.Factor - rows*t.pitch; rest != 0 {
			column, inRow = plus(column, term.Value, rest), inRow && 0 < rest && rest < t.pitch
			last += min(rest, t.pitch) * t.most(term)
		}
	}
	if !inRow || last >= t.pitch {
		// The rows taken out may be more than the element has, so start from far above.
		raised := rewrite.With(b, parallel.OpAdd, column, maxRows*t.pitch)
		move(rewrite.With(b, parallel.OpUDiv, raised, t.pitch), 1)
		column, row = rewrite.With(b, parallel.OpURem, raised, t.pitch), row-maxRows
	}
	move(column, t.length()/t.pitch)
	if longer := t.length() % t.pitch; longer > 0 { // so many columns have an element in a last, short row
		move(rewrite.With(b, parallel.OpUMin, column, longer), 1)
	}
	if t.mirrored {
		row -= t.length() - 1
	}
	return b.Offset(addr, rewrite.Int64(row), step)
}
