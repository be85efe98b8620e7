package barrier

import (
	"slices"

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
			for writers := p.feeding(op, read); len(writers) > 0; writers = writers[1:] {
				writer := writers[0]
				queue = append(queue, p.inputs(writer)...)
				if writer.Code == parallel.OpCopy || writer.IsCall() { // these may read what they pass on
					ops, writers = append(ops, writer), append(writers, p.feeding(writer, read)...)
				}
			}
		}
	}
	return ops
}

// feeding returns the loop's ops that may write what a load or a call reads. It answers once for each object, which it
// adds to read.
func (p poller) feeding(reader *parallel.Op, read map[parallel.PointerType]bool) []*parallel.Op {
	from := parallel.PointerType{Space: parallel.GenericSpace}
	if reader.Code == parallel.OpLoad {
		addr := p.a.Of(reader.Addr())
		from = parallel.PointerType{Space: addr.Space, Origin: addr.Origin}
	} else if !reader.IsCall() {
		return nil
	}
	if read[from] {
		return nil
	}
	read[from] = true
	return p.loop.Body().Collect(func(op *parallel.Op) bool { return p.mayWrite(op, from) })
}

func (p poller) mayWrite(op *parallel.Op, to parallel.PointerType) bool {
	if op.Effects().Has(parallel.Controls) {
		return op.IsCall()
	}
	return op.Effects().Has(parallel.Writes) && to.MayAlias(p.a.Of(op.Addr()).Pointer())
}

// inputs returns what decides whether an op of the loop runs, what it passes on, and where to.
func (p poller) inputs(writer *parallel.Op) []*parallel.Value {
	inputs := slices.Clone(writer.Args())
	for op := writer.Outer(); op != p.loop; op = op.Outer() {
		if inputs = append(inputs, op.Args()...); op.Code == parallel.OpWhile {
			inputs = append(inputs, op.Body().Terminator().Cond())
		}
	}
	return inputs
}
