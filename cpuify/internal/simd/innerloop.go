package simd

import (
	"cmp"
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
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
		v.remark(loop.Body().Terminator(), diag.DivergentLoop, "threads may leave this loop at different times, so it needs a mask")
		d := divergentLoop{v, loop, slices.DeleteFunc(slices.Clone(loop.Results()), func(x *parallel.Value) bool { return len(x.Uses()) == 0 })}
		if cond := loop.Body().Terminator().Cond(); v.paysWithoutMasks(loop.Body(), cond, true, m) {
			v.unpack(d.used, d.fullTripsFirst(b, inits))
		} else {
			v.unpack(d.used, d.masked(b, inits, d.outcomes(b, loop.Inits()), m))
		}
		return
	}
	v.unpack(loop.Results(), emitted.Results())
}

// divergentLoop is a while that lanes leave at different times.
type divergentLoop struct {
	*vectoriser
	loop *parallel.Op
	used []*parallel.Value // the results that matter
}

func (d divergentLoop) cond() *parallel.Value { return d.loop.Body().Terminator().Cond() }

// outcomes packs what the used results would be if the loop ended with the given carried values.
func (d divergentLoop) outcomes(b *parallel.Builder, carried []*parallel.Value) []*parallel.Value {
	var packed []*parallel.Value
	for _, result := range d.used {
		packed = append(packed, d.pack(b, carried[result.Index()], result)...)
	}
	return packed
}

// flatten lists the distinct masks of the groups, for a loop to carry.
func (d divergentLoop) flatten(m mask, varies parallel.AxisSet) []*parallel.Value {
	var masks []*parallel.Value
	for g := range d.leaders(varies) {
		masks = append(masks, cmp.Or(m.of(g), parallel.ConstInt(parallel.I1.Vector(d.lanes), -1)))
	}
	return masks
}

// unflatten takes a mask from the front of a list, and returns the rest.
func (d divergentLoop) unflatten(list []*parallel.Value, varies parallel.AxisSet) (mask, []*parallel.Value) {
	m := d.newMask(varies, func(int) *parallel.Value {
		on := list[0]
		list = list[1:]
		return on
	})
	return m, list
}

// masked goes round while any lane does, and returns the outcomes. Lanes that have left carry junk, so beside the
// carried values it keeps the outcome of each lane's own last trip.
func (d divergentLoop) masked(b *parallel.Builder, inits, outcomes []*parallel.Value, m mask) []*parallel.Value {
	body, varies := d.loop.Body(), m.varies|d.a.Of(d.cond()).Varies
	emitted := b.DoWhile(slices.Concat(inits, d.flatten(m, varies), outcomes),
		func(b *parallel.Builder, args []*parallel.Value) (*parallel.Value, []*parallel.Value) {
			running, kept := d.unflatten(d.unpack(d.loop.Carried(), args), varies)
			d.region(b, body, running)
			again := d.restrict(b, running, d.cond(), true)
			next := slices.Concat(d.packAll(b, body.Yielded(), d.loop.Carried()), d.flatten(again, varies))
			for _, result := range d.used {
				latest := d.pack(b, body.Yielded()[result.Index()], result)
				next = append(next, d.blend(b, result, latest, kept[:len(latest)], func(g int) *parallel.Value {
					on := d.activeLanes(b, running, g, d.a.Of(result).Varies).on
					if d.layout(result).IsDynamic {
						return on
					}
					return b.Reduce(parallel.Or, on)
				})...)
				kept = kept[len(latest):]
			}
			return d.anyActive(b, again), next
		})
	emitted.Flags = d.loop.Flags
	return emitted.Results()[len(emitted.Results())-len(outcomes):]
}

// fullTripsFirst goes round without masks for as long as every lane does, as in most of a grid-stride loop, and
// leaves only the rest to the masked loop.
func (d divergentLoop) fullTripsFirst(b *parallel.Builder, inits []*parallel.Value) []*parallel.Value {
	body, varies := d.loop.Body(), d.a.Of(d.cond()).Varies
	d.versions++
	full := b.DoWhile(slices.Concat(inits, d.flatten(mask{}, varies), d.outcomes(b, d.loop.Inits())),
		func(b *parallel.Builder, args []*parallel.Value) (*parallel.Value, []*parallel.Value) {
			d.unpack(d.loop.Carried(), args)
			d.region(b, body, mask{})
			again := d.restrict(b, mask{}, d.cond(), true)
			return d.throughout(b, d.cond(), true),
				slices.Concat(d.packAll(b, body.Yielded(), d.loop.Carried()), d.flatten(again, varies), d.outcomes(b, body.Yielded()))
		})
	d.versions--
	left, outcomes := d.unflatten(full.Results()[len(inits):], varies)
	return b.If(d.anyActive(b, left), d.atEdge(func(b *parallel.Builder) []*parallel.Value {
		return d.masked(b, full.Results()[:len(inits)], outcomes, left)
	}), rewrite.Yielding(outcomes...)).Results()
}
