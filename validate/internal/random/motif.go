package random

import "slices"

// A motif is the core of a real kernel, with its sizes, types and spelling drawn at random. It declares the arrays
// that it needs and stores its own results, so it can stand alone or among any other statements.
func (g *generator) motif(s scope) []*stmt {
	together, flat := s.level == blockLevel, g.block[2] == 1 && g.grid[2] == 1
	rows := 1
	if g.block[1]%4 == 0 { // only then can they move as tiles
		rows = 3
	}
	return g.produce(s, []production{
		{weight(2*rows, flat), g.stencil},
		{weight(2*rows, flat), g.copyRectangle},
		{weight(2*rows, flat, together), g.transpose},
		{weight(rows, flat, together), g.matrixProduct},
		{8, g.records},
		{8 + weight(24, volume(g.grid) > g.threads()), g.anyAxes},
		{3, g.wholeStructs},
		{3, g.halfArrays},
		{3, g.unflatten},
		{4, g.coordinates},
		{3, g.gridStride},
		{weight(20, g.plain), g.onlyGridStride},
		{weight(2, g.plain), g.giantStride},
		{8, g.ownRows},
		{8, g.longRows},
		{4, g.steppedItems},
		{4 + weight(24, g.plain, g.block[0]%warpSize == 0), g.filterBytes},
		{4, g.scatterAdd},
		{4, g.readBack},
		{4, g.passedTable},
		{4, g.resample},
		{3, g.scatteredRecords},
		{3, g.rowEnds},
		{3, g.smallBins},
		{3, g.divideByParameter},
		{3, g.sparseRows},
		{2, g.permute},
		{3, g.lookup},
		{2, g.pickedRows},
		{4, g.privateBins},
		{weight(5, together), g.settings},
		{4, g.stridedView},
		{2, g.polynomial},
		{3, g.search},
		{10, g.treeWalk},
		{1 + weight(80, g.block[0] == 8, g.block[1] > 1), g.iterate},
		{weight(8, together), g.sharedColumns},
		{weight(14, together), g.blockStride},
		{5, g.raiseFlag},
		{3, g.takeTickets},
		{weight(4, together), g.warpVotes},
		{weight(2, together), g.histogram},
		{weight(6, together, g.block[1]*g.block[2] == 1), g.blockedItems},
		{weight(3, together), g.converge},
		{weight(7, together), g.wavefront},
		{weight(14, together), g.firstThreadSums},
		{weight(4, together, g.threads() >= warpSize), g.lockstepReduction},
		{weight(3, together), g.shuffleReduction},
		{weight(12, together, g.threads()%warpSize == 0), g.inStep},
		{weight(8, together, g.threads()%warpSize == 0), g.tensorCores},
		{weight(150, g.plain, g.mayWait(s)), g.waitingMotif},
	})
}

func (g *generator) mayWait(s scope) bool {
	return s.depth < 2 && (g.waits || g.meetings && s.level <= warpLevel || g.gridSyncs && s.level == blockLevel)
}

// waitingMotif makes a motif in which threads wait for others at something besides a block's barrier.
func (g *generator) waitingMotif(s scope) []*stmt {
	once := g.waits && s.level == blockLevel && !s.inLoop // a flag can be raised only once
	return g.produce(s, []production{
		{weight(3, g.waits), g.lockedSums},
		{weight(3, once), g.producers},
		{weight(2, once), g.relay},
		{weight(3, once, volume(g.grid) > 1), g.lookBack},
		{weight(10, g.meetings, s.level <= warpLevel), g.meetApart},
		{weight(10, g.gridSyncs, s.level == blockLevel), g.gridExchange},
	})
}

// motifs makes the body of a plain kernel.
func (g *generator) motifs() []*stmt {
	body := g.motif(scope{})
	for g.chance(25) {
		body = append(body, g.motif(scope{})...)
	}
	return body
}

func (g *generator) newInput(elem scalar, count int) *array {
	a := g.addArray("src", inputSpace, elem, count)
	a.restrict = g.chance(50)
	return a
}

func (g *generator) newOutput(elem scalar, count int) *array {
	a := g.addArray("dst", globalSpace, elem, count)
	a.restrict = g.chance(50)
	return a
}

// size builds a number as a constant or as a new parameter.
func (g *generator) size(n int) *expr {
	if g.chance(35) {
		return number(n)
	}
	return g.addParameter(n).read()
}

// nearly returns a length that leaves the last few of n threads idle, or none.
func (g *generator) nearly(n int) int { return max(1, n-pick(g, 0, 0, 1, 3, g.IntN(n))) }

// guarded runs the body where cond holds, under an if or after an early return.
func (g *generator) guarded(cond *expr, body ...*stmt) []*stmt {
	if g.plain && g.returns {
		return append([]*stmt{branch(cond, nil, []*stmt{{kind: returnStmt}})}, body...)
	}
	return []*stmt{when(cond, body...)}
}

// inRange runs the body in all of the grid's threads, or in all but the last few.
func (g *generator) inRange(body ...*stmt) []*stmt {
	if g.chance(35) {
		return body
	}
	return g.guarded(g.gid.read().below(g.size(g.nearly(g.gridThreads()))), body...)
}

// stirred builds some arithmetic on x.
func (g *generator) stirred(s scope, x *expr) *expr {
	if x.typ.isFloat() || g.chance(50) {
		return x.apply(pick(g, "+", "-", "*"), pick(g, number(3), g.value(s, x.typ, 1)))
	}
	return x.apply(pick(g, "/", "%", "^", ">>"), g.size(pick(g, 3, 7, 8, 10, 25)))
}

// anyBelow builds a number from data, in the range from 0 to n.
func anyBelow(x *expr, n int) *expr { return x.as(u32).apply("%", number(n)).as(i32) }

// answer stores what a thread has worked out.
func (g *generator) answer(x *expr) *stmt {
	return store(g.newOutput(x.typ, g.gridThreads()).at(g.gid.read()), x)
}

// records reads and writes the fields of neighbouring or scattered structs.
func (g *generator) records(s scope) []*stmt {
	elem, fields, n := pick(g, g.anyType(), g.anyType(), u8, i16), pick(g, 2, 2, 3, 4, 4, 5, 8, 8), g.gridThreads()
	src, dst := g.newInput(elem, fields*n), g.newOutput(elem, fields*n)
	if g.chance(25) {
		src = dst
	}
	from := g.gid.read()
	if src != dst && g.chance(25) {
		from = anyBelow(g.input.at(from), n)
	}
	field := func(a *array, record *expr, i int) *expr { return a.at(record.times(number(fields)).plus(number(i))) }
	some := func() []int { return g.Perm(fields)[:pick(g, fields, fields, g.between(1, fields))] }
	var body []*stmt
	var loaded []*expr
	for _, i := range some() {
		v := g.addVariable("field", elem)
		body, loaded = append(body, v.set(field(src, from, i))), append(loaded, v.read())
	}
	for n, i := range some() {
		body = append(body, store(field(dst, g.gid.read(), i), loaded[n%len(loaded)].plus(pick(g, pick(g, loaded...), g.leaf(s, elem)))))
	}
	return g.inRange(body...)
}

// unflatten takes a linear index apart with / and %.
func (g *generator) unflatten(s scope) []*stmt {
	n, columns := g.gridThreads(), pick(g, 3, 4, 7, 8, 16, 20, 32, 48)
	rows, elem, width := n/columns+1, g.anyType(), g.size(columns)
	src, dst := g.newInput(elem, (rows+1)*(columns+3)), g.newOutput(elem, rows*columns)
	i := g.gid.read()
	row := i.apply("/", width)
	column := pick(g, i.apply("%", width), i.minus(row.times(width)))
	x := src.at(row.times(width.plus(number(g.IntN(4)))).plus(column)).plus(src.at(pick(g, row, column, row.apply("%", g.size(3)))))
	return g.inRange(store(dst.at(pick(g, i, i, column.times(g.size(rows)).plus(row))), g.stirred(s, x)))
}

// gridStride spreads a long array over the grid, and may add up what each thread saw.
func (g *generator) gridStride(s scope) []*stmt {
	n, i := g.nearly(g.between(1, 4)*g.gridThreads()), g.addVariable("k", pick(g, i32, i32, u32, i64, u64))
	src, dst, sum := g.newInput(g.anyType(), n), g.newOutput(g.anyType(), n), g.addVariable("sum", pick(g, u32, i32, u64))
	x := src.at(i.read())
	loop := countUp(i, g.gid.read(), g.size(n), g.gridSize(), sum.add(x), store(dst.at(i.read()), g.stirred(s, x).plus(dst.at(i.read()))))
	if g.chance(50) {
		return loop
	}
	return append(loop, atomically(pick(g, "atomicAdd", "atomicMax", "atomicMin"), g.newOutput(sum.typ, 1).at(number(0)), sum.read()))
}

// sparseRows has each thread walk a row of its own length, and gather.
func (g *generator) sparseRows(scope) []*stmt {
	const entries, longest, columns = 200, 8, 64
	values, indices := g.newInput(g.anyType(), entries+longest), g.newInput(pick(g, u8, u16, i32), entries+longest)
	vector, j, start := g.newInput(values.elem, columns), g.addVariable("k", i32), g.addVariable("start", i32)
	sum, row := g.addVariable("sum", values.elem.promoted()), g.input.at(g.gid.read())
	term := values.at(j.read()).times(vector.at(indices.at(j.read()).and(columns - 1)))
	first := anyBelow(row, entries)
	if g.chance(50) { // straight from a table
		first = g.zeroFromData()
	}
	return g.inRange(slices.Concat(
		[]*stmt{start.set(first)},
		countUp(j, start.read(), start.read().plus(row.apply(">>", number(29))), number(1), sum.add(term)),
		[]*stmt{g.answer(sum.read())})...)
}

// permute does little but gather and scatter.
func (g *generator) permute(scope) []*stmt {
	n, i := g.gridThreads(), g.gid.read()
	src, dst := g.newInput(g.anyType(), 256), g.newOutput(g.anyType(), 20*n)
	from := g.newInput(u8, n).at(i)
	return g.inRange(store(dst.at(pick(g, i.times(number(20)), i.times(g.size(19)), i.times(number(16)).plus(from.and(15)))), src.at(from)))
}

// lookup indexes a small table by data.
func (g *generator) lookup(s scope) []*stmt {
	n, keys := pick(g, 4, 8, 10, 16, 32, 64, 256), g.newInput(pick(g, u8, u8, u16, u32), g.gridThreads())
	table := g.addArray("table", constantSpace, pick(g, g.anyType(), u8, u32), n)
	var fill []*stmt
	if s.level == blockLevel && g.chance(50) {
		i, shared := g.addVariable("k", i32), g.addArray("table", sharedSpace, table.elem, n)
		fill = append(countUp(i, g.tid.read(), number(n), g.blockSize(), store(shared.at(i.read()), table.at(i.read()))), barrier())
		table = shared
	}
	key := keys.at(g.gid.read())
	x := table.at(anyBelow(key, n))
	if g.chance(50) {
		x = x.plus(table.at(pick(g, anyBelow(x, n), key.apply(">>", number(4)).apply("min", number(n-1)))))
	}
	return append(fill, g.inRange(g.answer(x))...)
}

// privateBins clears or copies a long private array, and indexes it by data and by a counter.
func (g *generator) privateBins(s scope) []*stmt {
	bins, i := g.addArray("p", privateSpace, g.anyType(), pick(g, 6, 16, 33, 48, 80)), g.addVariable("k", i32)
	src, sum := g.newInput(bins.elem, bins.count+g.gridThreads()), g.addVariable("sum", bins.elem.promoted())
	start := &stmt{kind: clearStmt, target: bins.at(number(0)), count: bins.count}
	if g.chance(50) {
		start.kind, start.value = copyStmt, src.at(pick(g, g.gid.read(), g.small(s)))
	}
	bin := bins.at(anyBelow(g.input.at(g.gid.read().plus(i.read())), bins.count))
	body := append([]*stmt{start}, repeat(i, g.count(s, g.anyLevel()), store(bin, bin.plus(i.read().plus(number(1)))))...)
	if !bins.elem.isFloat() && g.chance(25) {
		body = append(body, &stmt{kind: callStmt, variable: g.hash, target: bins.at(number(1)), count: 3})
	}
	if s.level == blockLevel && g.chance(30) {
		body = append(body, g.exchange(s)...)
	}
	step := pick(g, 1+bins.count/8, 1+bins.count/4)
	return slices.Concat(body, countUp(i, number(0), number(bins.count), g.size(step), sum.add(bins.at(i.read()))),
		[]*stmt{g.answer(sum.read().plus(bin))})
}

// settings fills a private array in the same way in every thread, or nearly, and then reads it.
func (g *generator) settings(s scope) []*stmt {
	const count = 8
	table := g.addArray("p", privateSpace, g.integerType(), count)
	anywhere := func() *expr { return table.at(g.addParameter(g.IntN(count)).read().and(count - 1)) }
	body := []*stmt{{kind: clearStmt, target: table.at(number(0)), count: count}}
	for range g.between(1, 3) {
		body = append(body, store(anywhere(), anywhere().plus(pick(g, g.bid.read(), g.bid.read(), g.size(5), g.leaf(s, i32)))))
	}
	return append(body, g.inRange(g.answer(anywhere().plus(table.at(g.tid.read().and(count-1)))))...)
}

// stridedView reads and writes through strides that are parameters, and usually 1.
func (g *generator) stridedView(s scope) []*stmt {
	const longest = 3
	element := func(a *array) *expr {
		return a.at(g.gid.read().times(g.addParameter(pick(g, 1, 1, 1, 2, longest)).read()))
	}
	src, dst := g.newInput(g.anyType(), longest*g.gridThreads()), g.newOutput(g.anyType(), longest*g.gridThreads())
	return g.inRange(store(element(dst), g.stirred(s, element(src))))
}

// polynomial is one long chain of floating-point ops.
func (g *generator) polynomial(scope) []*stmt {
	x := g.addVariable("x", pick(g, f32, f32, f64))
	y := x.read()
	for range g.between(8, 12) {
		y = y.times(x.read()).plus(number(g.between(1, 9)))
	}
	return g.inRange(x.set(g.newInput(x.typ, g.gridThreads()).at(g.gid.read()).apply("/", number(64))), g.answer(y))
}

// search goes round until the data says to stop, by a break or a return.
func (g *generator) search(s scope) []*stmt {
	const slots = 64
	state, i, table := g.addVariable("state", pick(g, u32, u64)), g.addVariable("k", i32), g.newInput(g.integerType(), slots)
	dst, x := g.newOutput(state.typ, g.gridThreads()).at(g.gid.read()), state.read()
	leave := []*stmt{{kind: breakStmt}}
	if g.returns {
		leave = []*stmt{store(dst, x), {kind: returnStmt}}
	}
	probe := table.at(pick(g, x.apply(">>", number(9)), i.read().plus(g.tid.read()), i.read()).and(slots - 1))
	return g.inRange(slices.Concat(
		[]*stmt{state.set(g.input.at(g.gid.read()))},
		repeat(i, g.size(g.between(3, 9)),
			state.set(x.times(constant(state.typ, g.Int()|1)).plus(probe)),
			when(x.apply(">>", number(20)).and(3).is("==", number(0)), leave...),
			state.set(g.stirred(s, x))),
		[]*stmt{store(dst, x.plus(i.read()))})...)
}

// raiseFlag has any thread of the grid say that something has changed.
func (g *generator) raiseFlag(s scope) []*stmt {
	flag := g.newOutput(g.integerType(), 2).at(number(g.IntN(2)))
	return g.inRange(when(g.condition(s, threadLevel), g.answer(g.leaf(s, u32)), store(flag, g.size(g.IntN(3)))))
}

// takeTickets has some threads draw a place in a queue, as stream compaction does. Rows or blocks may have a queue each.
func (g *generator) takeTickets(s scope) []*stmt {
	const queues = 4
	typ, queue := pick(g, i32, u32, u64), pick(g, number(0), number(0), builtin(threadIdx+1).and(queues-1), g.bid.read().and(queues-1))
	ticket := &stmt{kind: ticketStmt, target: g.newOutput(typ, queues).at(queue), value: g.newOutput(typ, queues).at(queue)}
	body := []*stmt{pick(g, ticket, when(g.condition(s, threadLevel), ticket))}
	if g.chance(30) {
		body = repeat(g.addVariable("k", i32), g.count(s, threadLevel), body...)
	}
	return g.inRange(body...)
}
