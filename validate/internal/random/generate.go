package random

import (
	"math/rand/v2"
	"slices"
)

// Generate returns the kernel for a seed.
func Generate(seed uint64) *Kernel {
	g := &generator{Kernel: &Kernel{Seed: seed}, Rand: rand.New(rand.NewPCG(seed, 1)), homes: map[*array]*expr{}}
	g.chooseFeatures()
	g.chooseShape()
	prologue := slices.Concat(g.declareScalars(), g.declareArrays(), g.declarePointers())
	var body []*stmt
	for g.budget = g.between(3, 24); g.budget > 0; {
		body = append(body, g.statement(scope{})...)
	}
	g.body = slices.Concat(prologue, body, g.epilogue())
	return g.repaired()
}

// repaired settles each objection with a barrier or, failing that, by dropping the statement. The barriers that it
// adds are just those that are needed, which is the hardest test of removing barriers.
func (k *Kernel) repaired() *Kernel {
	for k = k.edited(); ; {
		switch o := k.evaluate(); {
		case o == nil:
			return k
		case o.before != nil && !o.before.fenced:
			fenced := *o.before
			fenced.fenced = true
			k = k.edited(edit{stmt: o.before, stmts: []*stmt{barrier(), &fenced}})
		default:
			k = k.edited(edit{stmt: o.at})
		}
	}
}

// features says what a kernel may use. Leaving things out makes the rest meet more often.
type features struct {
	barriers, returns, warps, atomics, floats, widths, pointers, private, wrapping bool
}

type generator struct {
	*Kernel
	*rand.Rand
	features
	budget int // of statements

	tid, gid, bid *variable   // linear ids of the thread in its block, of the thread in the grid, and of the block
	hash          *variable   // sums up what the thread has seen
	parameters    []*variable // two small numbers, and one just below 2³²
	uniforms      []*variable // assigned only where all threads are together, and only what is the same in all
	varyings      []*variable
	pointerVars   []*variable

	input, sameInBlock, out *array
	readable, writable      []*array
	counters                []*array
	homes                   map[*array]*expr // the index that a thread most often uses
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }
func (g *generator) between(lo, hi int) int  { return lo + g.IntN(hi-lo+1) }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) threads() int { return volume(g.block) }

func (g *generator) chooseFeatures() {
	g.features = features{
		barriers: g.chance(80), returns: g.chance(40), warps: g.chance(25), atomics: g.chance(30), floats: g.chance(30),
		widths: g.chance(40), pointers: g.chance(20), private: g.chance(30), wrapping: g.chance(20),
	}
}

func (g *generator) chooseShape() {
	switch n := g.IntN(100); {
	case n < 35:
		g.block = [3]int{pick(g, 16, 32, 32, 32, 64, 64, 64, 96, 128), 1, 1}
	case n < 60:
		g.block = [3]int{pick(g, 1, 2, 5, 8, 13, 24, 31, 33, 40, 48, 50, 67, 100), 1, 1}
	case n < 88:
		g.block = pick(g, [][3]int{
			{4, 4, 1}, {8, 8, 1}, {8, 4, 1}, {16, 2, 1}, {16, 4, 1}, {16, 3, 1}, {32, 2, 1}, {32, 3, 1}, {16, 8, 1},
			{5, 3, 1}, {7, 7, 1}, {3, 11, 1}, {1, 12, 1}, {12, 4, 1}, {20, 3, 1}, {33, 2, 1}, {2, 16, 1},
		}...)
	case n < 97:
		g.block = pick(g, [][3]int{{4, 4, 2}, {8, 2, 2}, {16, 2, 2}, {3, 2, 5}, {8, 1, 3}, {2, 3, 4}, {32, 1, 2}}...)
	default:
		g.block = pick(g, [3]int{256, 1, 1}, [3]int{16, 16, 1}, [3]int{32, 8, 1}, [3]int{64, 2, 1})
	}
	g.grid = pick(g, [][3]int{{1, 1, 1}, {2, 1, 1}, {2, 1, 1}, {2, 1, 1}, {3, 1, 1}, {1, 2, 1}, {2, 2, 1}, {2, 1, 2}}...)
	const enough = 134 // threads in all; checking takes time in proportion
	if volume(g.grid)*g.threads() > enough {
		g.grid = [3]int{max(1, enough/g.threads()), 1, 1}
	}
}

func (g *generator) integerType() scalar {
	if g.widths {
		return pick(g, i8, u8, i16, u16, i32, u32, i64, u64)
	}
	return pick(g, i32, u32)
}

func (g *generator) anyType() scalar {
	if g.floats && g.chance(45) {
		return pick(g, f32, f32, f64)
	}
	return g.integerType()
}

// linear builds the linear form of threadIdx or blockIdx, along the axes that the launch uses.
func (g *generator) linear(index, dim int, shape [3]int) *expr {
	var id *expr
	for axis := 2; axis >= 0; axis-- {
		if id != nil {
			id = id.times(pick(g, builtin(dim+axis), builtin(dim+axis), number(shape[axis]))).plus(builtin(index + axis))
		} else if shape[axis] > 1 || axis == 0 {
			id = builtin(index + axis)
		}
	}
	return id
}

// blockSize builds the number of threads in a block, as a constant or from blockDim.
func (g *generator) blockSize() *expr {
	if g.chance(40) {
		return number(g.threads())
	}
	size := builtin(blockDim)
	for axis := 1; axis < 3; axis++ {
		if g.block[axis] > 1 {
			size = size.times(builtin(blockDim + axis))
		}
	}
	return size.as(i32)
}

func (g *generator) declareScalars() []*stmt {
	named := func(name string, typ scalar) *variable {
		v := g.addVariable("", typ)
		v.name = name
		return v
	}
	g.tid, g.bid = named("tid", pick(g, i32, i32, u32)), named("bid", pick(g, i32, u32))
	g.gid, g.hash = named("gid", pick(g, i32, i32, u32, i64, u64)), named("hash", u32)
	for _, n := range []int{g.between(1, 4), g.between(0, g.threads()+2), -g.between(1, 20)} {
		v := g.addVariable("n", i32)
		v.argument = new(uint64(n))
		g.parameters = append(g.parameters, v)
	}
	total := volume(g.grid) * g.threads()
	g.input = g.addArray("in", inputSpace, u32, max(4*total+40, 260))
	g.sameInBlock = g.addArray("same", inputSpace, u32, total)
	g.sameInBlock.repeat = g.threads()
	g.readable = []*array{g.input, g.addArray("in", inputSpace, g.anyType(), max(4*total+40, 260))}

	body := []*stmt{
		g.tid.set(g.linear(threadIdx, blockDim, g.block)),
		g.bid.set(g.linear(blockIdx, gridDim, g.grid)),
		g.gid.set(g.bid.read().as(g.gid.typ).times(g.blockSize()).plus(g.tid.read())),
		g.hash.set(g.input.at(g.gid.read())),
	}
	for range g.between(1, 2) {
		v := g.addVariable("c", g.integerType())
		body, g.uniforms = append(body, v.set(g.uniform(scope{}, 1))), append(g.uniforms, v)
	}
	for range g.between(1, 4) {
		v := g.addVariable("v", g.anyType())
		body, g.varyings = append(body, v.set(g.value(scope{}, v.typ, 1))), append(g.varyings, v)
	}
	return body
}

func (g *generator) declareArrays() []*stmt {
	var body []*stmt
	total, common := volume(g.grid)*g.threads(), g.anyType()
	add := func(prefix string, where space, perThread, spare int) *array {
		a := g.addArray(prefix, where, pick(g, common, common, g.anyType()), perThread*g.threads()+spare)
		if where == globalSpace {
			a.count = perThread*total + spare
		}
		g.homes[a] = g.ownIndex(scope{}, a)
		g.writable = append(g.writable, a)
		return a
	}
	g.out = g.addArray("out", globalSpace, u32, 2*total)
	global := add("g", globalSpace, pick(g, 1, 2, 4), 8)
	if g.chance(20) {
		alias := g.addArray("alias", globalSpace, global.elem, global.count)
		alias.alias, g.homes[alias] = global, g.homes[global]
		g.writable = append(g.writable, alias)
	}
	for i := 0; g.barriers && i < g.between(1, 2); i++ {
		where := sharedSpace
		if i == 0 && g.chance(20) {
			where = dynamicSpace
		}
		a := add("s", where, pick(g, 1, 1, 1, 2, 2, 3, 4), pick(g, 0, 0, 1, 8))
		a.punned = g.widths && !a.elem.isFloat() && g.chance(20)
		body = append(body, g.fillShared(a)...)
	}
	for i := 0; g.private && i < g.between(1, 2); i++ {
		a := g.addArray("p", privateSpace, pick(g, common, g.anyType()), pick(g, 2, 3, 4, 5, 8, 19))
		a.punned = g.widths && !a.elem.isFloat() && g.chance(60)
		body, g.writable = append(body, g.fillPrivate(a)...), append(g.writable, a)
	}
	if g.atomics {
		body = append(body, g.declareCounters()...)
	}
	g.readable = slices.Concat(g.readable, g.writable, g.writable)
	return body
}

func (g *generator) declareCounters() []*stmt {
	types := []scalar{i32, u32, u32, u64}
	if g.floats {
		types = append(types, f32, f32, f64)
	}
	g.counters = []*array{g.addArray("total", globalSpace, pick(g, types...), pick(g, 1, 4, 16))}
	if !g.barriers {
		return nil
	}
	bins := g.addArray("bins", sharedSpace, pick(g, types...), min(g.threads(), pick(g, 1, 4, 16)))
	g.counters, g.readable = append(g.counters, bins, bins), append(g.readable, bins)
	return []*stmt{when(g.tid.read().is("<", number(bins.count)), store(bins.at(g.tid.read()), g.tid.read()))}
}

func (g *generator) fillPrivate(a *array) []*stmt {
	if g.chance(30) {
		return []*stmt{{kind: clearStmt, target: a.at(number(0)), count: a.count}}
	}
	i := g.addVariable("k", i32)
	return countUp(i, number(0), number(a.count), number(1), store(a.at(i.read()), g.value(scope{}, i32, 0).plus(i.read())))
}

func (g *generator) fillShared(a *array) []*stmt {
	if a.count == g.threads() {
		return []*stmt{store(a.at(g.tid.read()), g.value(scope{}, a.elem, 1))}
	}
	i := g.addVariable("k", pick(g, i32, u32))
	return countUp(i, g.tid.read(), number(a.count), g.blockSize(),
		store(a.at(i.read()), pick(g, g.input.at(i.read().plus(g.bid.read())).and(1023), i.read(), number(0))))
}

func (g *generator) declarePointers() []*stmt {
	if !g.pointers {
		return nil
	}
	v := g.addVariable("q", pointer)
	v.target = pick(g, g.writable...).elem
	first := v.set(choose(g.condition(scope{}, g.anyLevel()), g.address(v.target), g.address(v.target)))
	g.pointerVars = append(g.pointerVars, v)
	return []*stmt{first}
}

// epilogue writes out what the thread holds.
func (g *generator) epilogue() []*stmt {
	var body []*stmt
	for _, v := range slices.Concat(g.varyings, g.uniforms) {
		body = append(body, g.observe(v.read()))
	}
	for _, a := range slices.Concat(g.writable, g.counters[:min(len(g.counters), 2)]) {
		if !a.isParameter() && g.chance(70) {
			body = append(body, g.observe(a.at(pick(g, g.tid.read(), g.index(scope{}, a)))))
		}
	}
	return append(body, store(g.out.at(g.gid.read()), g.hash.read()))
}

// observe mixes a value into the hash.
func (g *generator) observe(x *expr) *stmt {
	switch {
	case x.typ.isFloat():
		x = x.times(number(4))
	case x.typ.size() == 8:
		x = x.apply("^", x.apply(">>", number(29)))
	}
	return g.hash.set(g.hash.read().times(number(pick(g, 3, 5, 33))).plus(x))
}
