package simd

import "gpu2cpu/parallel"

// liveWords returns the most registers' worth of vectors that are live at once in a region, for one group.
func liveWords(a *parallel.Analysis, r *parallel.Region) int {
	p := pressure{a: a, owner: r.Owner(), live: map[*parallel.Value]bool{}}
	p.region(r)
	return p.peak + p.outside
}

type pressure struct {
	a         *parallel.Analysis
	owner     *parallel.Op
	live      map[*parallel.Value]bool
	now, peak int
	outside   int // the values from outside, which are live throughout
}

// region goes backwards. The arms of an if run one after the other, under masks.
func (p *pressure) region(r *parallel.Region) {
	for op := r.Terminator(); op != nil; op = op.Prev() {
		for _, result := range op.Results() {
			p.set(result, false)
		}
		for _, inner := range op.Regions() {
			p.region(inner)
		}
		for _, arg := range op.Args() {
			p.set(arg, true)
		}
		p.peak = max(p.peak, p.now)
	}
}

func (p *pressure) set(x *parallel.Value, live bool) {
	if p.live[x] == live || !p.a.Of(x).Layout.IsDynamic {
		return
	}
	words := (x.Type.Bits + 30) / 32
	if x.Type.Class == parallel.Pointer || x.DefinedBy(parallel.OpSExt) != nil || x.DefinedBy(parallel.OpZExt) != nil {
		words = 1 // most are addresses, which stay a base and a narrow index
	}
	if p.live[x] = live; !live {
		words = -words
	}
	if p.owner.Defines(x) {
		p.now += words
	} else {
		p.outside += words
	}
}
