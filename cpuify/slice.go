package cpuify

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// slice returns the ops of the loop that a value depends on, through data, control and memory.
func (p poller) slice(v *parallel.Value) []*parallel.Op {
	var ops []*parallel.Op
	seen, read := map[*parallel.Value]bool{}, map[parallel.PointerType]bool{}
	for queue := []*parallel.Value{v}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		if seen[v] || !p.loop.Defines(v) {
			continue
		}
		seen[v] = true
		op := v.Def()
		if op == nil {
			op = v.Region().Owner()
		}
		switch {
		case op == p.loop:
			queue = append(queue, p.next[v.Index()])
		case op.Code == parallel.OpIf:
			x, y := op.Then().Yielded()[v.Index()], op.Else().Yielded()[v.Index()]
			if queue = append(queue, x, y); !x.IsUndef() && !y.IsUndef() {
				queue = append(queue, op.Cond())
			}
		case op.IsLoop():
			queue = append(append(queue, op.Args()...), op.Body().Terminator().Args()...)
		default:
			ops = append(ops, op)
			queue = append(queue, op.Args()...)
			if op.Code == parallel.OpWarp || op.Code == parallel.OpBarrier { // it also depends on who takes part
				queue = append(queue, p.inputs(op)...)
			}
			for _, writer := range p.feeding(op, read) {
				if writer.Code != parallel.OpStore {
					ops = append(ops, writer)
				}
				queue = append(queue, p.inputs(writer)...)
			}
		}
	}
	return ops
}

// feeding returns the loop's ops that may pass a value to a plain load: its stores and copies, and whatever
// writes private memory. It answers once for each object, which it adds to read.
func (p poller) feeding(load *parallel.Op, read map[parallel.PointerType]bool) []*parallel.Op {
	if load.Code != parallel.OpLoad {
		return nil
	}
	addr := p.a.Of(load.Addr())
	from := parallel.PointerType{Space: addr.Space, Origin: addr.Origin}
	if read[from] {
		return nil
	}
	read[from] = true
	return rewrite.Collect(p.loop.Body(), func(op *parallel.Op) bool {
		isPrivate := from.Space == parallel.PrivateSpace
		if op.Effects().Has(parallel.Controls) {
			return isPrivate && isCall(op)
		}
		return (op.Code == parallel.OpStore || op.Code == parallel.OpCopy || isPrivate && op.Effects().Has(parallel.Writes)) &&
			from.MayAlias(p.a.Of(op.Addr()).Pointer())
	})
}

// inputs returns what decides whether an op of the loop runs, and what it passes on.
func (p poller) inputs(writer *parallel.Op) []*parallel.Value {
	inputs := slices.Clone(writer.Args())
	if writer.Code == parallel.OpStore {
		inputs = inputs[1:]
	}
	for op := writer.Outer(); op != p.loop; op = op.Outer() {
		if inputs = append(inputs, op.Args()...); op.Code == parallel.OpWhile {
			inputs = append(inputs, op.Body().Terminator().Cond())
		}
	}
	return inputs
}
