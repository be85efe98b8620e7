package structure

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gpu2cpu/parallel"
)

// program is a graph with a meaning. Each block reports itself and the sum of its parameter and a value of a dominator
// to a walker, which answers with a number that decides the branch and is passed on.
type program struct {
	blocks []Block
	idom   []int
}

func randomProgram(rng *rand.Rand) program {
	blocks := make([]Block, 2+rng.IntN(14))
	for i := range blocks {
		blocks[i] = Block{Params: []parallel.Type{parallel.I64}, Synchronises: rng.IntN(4) == 0}
		for range []int{0, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 4}[rng.IntN(12)] {
			succ := i + 1 + rng.IntN(3)
			if rng.IntN(3) == 0 {
				succ = 1 + rng.IntN(len(blocks))
			}
			if succ >= len(blocks) {
				succ = Return
			}
			if !slices.Contains(blocks[i].Succs, succ) {
				blocks[i].Succs = append(blocks[i].Succs, succ)
			}
		}
	}
	blocks[0].Params = nil
	return program{blocks, someDominators(blocks, rng)}
}

// someDominators picks a strict dominator for each block but the first.
func someDominators(blocks []Block, rng *rand.Rand) []int {
	picked := make([]int, len(blocks))
	for _, avoided := range rng.Perm(len(blocks)) {
		reached := map[int]bool{avoided: true, Return: true}
		var visit func(int)
		visit = func(block int) {
			if !reached[block] {
				reached[block] = true
				for _, succ := range blocks[block].Succs {
					visit(succ)
				}
			}
		}
		visit(0)
		for block := range blocks {
			if !reached[block] {
				picked[block] = avoided
			}
		}
	}
	return picked
}

// walker records a run and makes its choices.
type walker struct {
	rng   *rand.Rand
	trace []int64
	ended bool
}

const (
	maxTrace = 200
	poison   = -1 << 40 // what undef evaluates to
)

func (w *walker) visit(block, sum int64) int64 {
	if !w.ended {
		w.trace = append(w.trace, block, sum)
		w.ended = len(w.trace) >= maxTrace
	}
	return w.rng.Int64N(1 << 20)
}

func (p program) walk(w *walker) {
	answers, param := make([]int64, len(p.blocks)), int64(0)
	for block := 0; !w.ended; {
		answers[block] = w.visit(int64(block), param+answers[p.idom[block]])
		succs := p.blocks[block].Succs
		if len(succs) == 0 {
			return
		}
		if block, param = succs[answers[block]%int64(len(succs))], answers[block]; block == Return {
			w.visit(Return, param)
			return
		}
	}
}

func (p program) build(t testing.TB) *parallel.Func {
	f := parallel.NewFunc("f")
	f.Results = []parallel.Type{parallel.I64}
	number := func(n int) *parallel.Value { return parallel.ConstInt(parallel.I64, int64(n)) }
	answers := make([]*parallel.Value, len(p.blocks))
	fill := func(b *parallel.Builder, block int, params []*parallel.Value) (edges []Edge) {
		if answers[block] != nil {
			t.Fatalf("block %d is placed twice in %v", block, p.blocks)
		}
		sum := number(0)
		if block > 0 {
			sum = b.Binary(parallel.OpAdd, params[0], answers[p.idom[block]])
		}
		answers[block] = b.Value(parallel.OpCall, parallel.Attrs{Symbol: "visit"}, parallel.I64, number(block), sum)
		count := len(p.blocks[block].Succs)
		if count == 0 {
			b.Op(parallel.OpTrap, parallel.Attrs{}, nil)
		}
		for i := range count {
			choice := b.Binary(parallel.OpURem, answers[block], number(count))
			edges = append(edges, Edge{b.ICmp(parallel.EQ, choice, number(i)), answers[block : block+1]})
		}
		return edges
	}
	Build(parallel.AtEnd(f.Body, parallel.Pos{}), &Graph{Blocks: p.blocks, Results: f.Results, Fill: fill})
	return f
}

// evaluator runs the few ops that programs turn into.
type evaluator struct {
	*walker
	values map[*parallel.Value]int64
}

func (e *evaluator) get(values []*parallel.Value) []int64 {
	numbers := make([]int64, len(values))
	for i, v := range values {
		switch {
		case v.IsUndef():
			numbers[i] = poison + e.noise()
		case v.IsConst():
			numbers[i] = int64(v.Bits())
		default:
			numbers[i] = e.values[v]
		}
	}
	return numbers
}

// noise makes an undefined flag sometimes true and sometimes false.
func (e *evaluator) noise() int64 { return int64(len(e.trace) / 2 % 2) }

func (e *evaluator) set(values []*parallel.Value, numbers ...int64) {
	for i, v := range values {
		e.values[v] = numbers[i]
	}
}

func (e *evaluator) region(r *parallel.Region, args ...int64) []int64 {
	e.set(r.Args(), args...)
	for op := range r.Ops() {
		e.set(op.Results(), e.op(op, e.get(op.Args()))...)
	}
	return e.get(r.Terminator().Args())
}

func (e *evaluator) op(op *parallel.Op, args []int64) []int64 {
	switch op.Code {
	case parallel.OpIf:
		return e.region(op.Regions()[1-args[0]&1])
	case parallel.OpWhile:
		for {
			passed := e.region(op.Body(), args...)
			if args = passed[1:]; passed[0]&1 == 0 || e.ended {
				return args
			}
			if len(op.Regions()) == 2 {
				args = e.region(op.Regions()[1], args...)
			}
		}
	case parallel.OpCall:
		return []int64{e.visit(args[0], args[1])}
	case parallel.OpTrap:
		e.ended = true
	case parallel.OpAdd:
		return []int64{args[0] + args[1]}
	case parallel.OpURem:
		return []int64{args[0] % args[1]}
	case parallel.OpOr:
		return []int64{args[0] | args[1]}
	case parallel.OpXor:
		return []int64{args[0] ^ args[1]}
	case parallel.OpICmp:
		return []int64{map[bool]int64{true: 1}[(args[0] == args[1]) == (op.Kind == parallel.EQ)]}
	}
	return nil
}

func TestRandomGraphsKeepTheirMeaning(t *testing.T) {
	for seed := range uint64(5000) {
		p := randomProgram(rand.New(rand.NewPCG(seed, 0)))
		f := p.build(t)
		m, err := parallel.Parse("visit.pir", "func @visit(%block: i64, %sum: i64) : i64 { yield %sum }")
		if err != nil {
			t.Fatal(err)
		}
		m.Funcs = append(m.Funcs, f)
		if err := parallel.Verify(m); err != nil {
			t.Fatalf("seed %d: %v\n%v\n%s", seed, err, p.blocks, m)
		}
		for run := range uint64(8) {
			want, got := &walker{rng: rand.New(rand.NewPCG(seed, run))}, &walker{rng: rand.New(rand.NewPCG(seed, run))}
			p.walk(want)
			got.visit(Return, (&evaluator{got, map[*parallel.Value]int64{}}).region(f.Body)[0])
			if !slices.Equal(got.trace, want.trace) {
				t.Fatalf("seed %d: got %v, want %v\n%v\n%s", seed, got.trace, want.trace, p.blocks, m)
			}
		}
	}
}

func TestOutputGrowsInProportion(t *testing.T) {
	shapes := map[string]func(i, count int) []int{
		"early returns": func(i, _ int) []int { return []int{Return, i + 1} },
		"triangles":     func(i, _ int) []int { return []int{i + 1, i + 2 - i%2}[:2-i%2] },
		"loops":         func(i, _ int) []int { return []int{i + 1, i}[:min(i+1, 2)] },
		"nested loops":  func(i, count int) []int { return []int{i + 1, count - i}[:1+i/(count/2+1)] },
		"breaks":        func(i, count int) []int { return []int{count, max((i+1)%count, 1)} },
	}
	for name, succs := range shapes {
		size := func(count int) (slots int) {
			p := program{blocks: make([]Block, count+1), idom: make([]int, count+1)}
			for i := range p.blocks {
				p.blocks[i] = Block{Succs: succs(i, count), Params: []parallel.Type{parallel.I64}}
			}
			p.blocks[count].Succs = []int{Return}
			for op := range p.build(t).Body.Walk() {
				slots += 1 + len(op.Args())
			}
			return slots
		}
		if small, large := size(60), size(600); large > 11*small {
			t.Errorf("%s: ten times the blocks take %d ops and operands instead of %d", name, large, small)
		}
	}
}
