package simd

import (
	"slices"

	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

func (v *vectoriser) innerLoop(b *parallel.Builder, loop *parallel.Op, m mask) {
	inits := v.packAll(b, loop.Inits(), loop.Carried())
	trip := func(b *parallel.Builder, carried []*parallel.Value) []*parallel.Value {
		v.unpack(loop.Carried(), carried)
		v.region(b, loop.Body(), m)
		return v.packAll(b, loop.Body().Yielded(), loop.Carried())
	}
	var emitted *parallel.Op
	switch {
	case loop.Code == parallel.OpFor:
		scalar := func(x *parallel.Value) *parallel.Value { return v.part(x, 0).base }
		emitted = b.For(scalar(loop.Lower()), scalar(loop.Upper()), scalar(loop.Step()), inits,
			func(b *parallel.Builder, counter *parallel.Value, carried []*parallel.Value) []*parallel.Value {
				v.unpack([]*parallel.Value{loop.Counter()}, []*parallel.Value{counter})
				return trip(b, carried)
			})
	case v.isScalar(v.a.Control(loop)):
		emitted = b.DoWhile(inits, func(b *parallel.Builder, carried []*parallel.Value) (*parallel.Value, []*parallel.Value) {
			next := trip(b, carried)
			return v.part(loop.Body().Terminator().Cond(), 0).base, next
		})
		emitted.Flags = loop.Flags
	default:
		v.divergentLoop(b, loop, inits, m)
		return
	}
	v.unpack(loop.Results(), emitted.Results())
}

// divergentLoop goes round while any lane does. Lanes that have left carry junk, so beside each carried value whose
// result is used it keeps what each lane had on its own last trip.
func (v *vectoriser) divergentLoop(b *parallel.Builder, loop *parallel.Op, inits []*parallel.Value, m mask) {
	v.remark(loop.Body().Terminator(), diag.DivergentLoop, "threads may leave this loop at different times, so it runs under a mask")
	cond := loop.Body().Terminator().Cond()
	varies := m.varies | v.a.Of(cond).Varies
	used := slices.DeleteFunc(slices.Clone(loop.Results()), func(x *parallel.Value) bool { return len(x.Uses()) == 0 })
	for g := range v.leaders(varies) {
		on := m.of(g)
		if on == nil {
			on = parallel.ConstInt(parallel.I1.Vector(v.lanes), -1)
		}
		inits = append(inits, on)
	}
	firstKept := len(inits)
	for _, result := range used {
		inits = append(inits, v.pack(b, loop.Inits()[result.Index()], result)...)
	}
	emitted := b.DoWhile(inits, func(b *parallel.Builder, args []*parallel.Value) (*parallel.Value, []*parallel.Value) {
		args = v.unpack(loop.Carried(), args)
		running := v.newMask(varies, func(int) *parallel.Value {
			on := args[0]
			args = args[1:]
			return on
		})
		v.region(b, loop.Body(), running)
		next, again := v.packAll(b, loop.Body().Yielded(), loop.Carried()), v.restrict(b, running, cond, true)
		for g := range v.leaders(varies) {
			next = append(next, again.of(g))
		}
		for _, result := range used {
			latest := v.pack(b, loop.Body().Yielded()[result.Index()], result)
			next = append(next, v.blend(b, result, latest, args[:len(latest)], func(g int) *parallel.Value {
				on := v.needing(b, running, g, v.a.Of(result).Varies).on
				if v.layout(result).IsDynamic {
					return on
				}
				return b.Reduce(parallel.Or, on)
			})...)
			args = args[len(latest):]
		}
		return v.anyActive(b, again), next
	})
	emitted.Flags = loop.Flags
	v.unpack(used, emitted.Results()[firstKept:])
}
