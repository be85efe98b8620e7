package random

import "slices"

// This file holds the motifs whose addresses, or divisors, only a run of the kernel shows.

// fieldsAt adds up some of the fields of a record.
func (g *generator) fieldsAt(a *array, record *expr, fields int) *expr {
	sum := constant(a.elem, 0)
	for n, i := range g.Perm(fields)[:pick(g, fields, g.between(1, fields))] {
		sum = sum.plus(a.at(record.times(number(fields)).plus(number(i))).times(number(n + 1)))
	}
	return sum
}

func (g *generator) anyWidth() scalar { return pick(g, g.anyType(), g.anyType(), u8, i16, u64) }

// passedTable looks up values or records in a small table that is a parameter, or in one row of it. The index's bound
// may lie beyond the table at either end.
func (g *generator) passedTable(s scope) []*stmt {
	n, fields, row := pick(g, 4, 8, 16, 32, 64), pick(g, 1, 1, 1, 2, 3, 4), g.IntN(2)
	skipped, missing := pick(g, 0, 0, 1, 2), pick(g, 0, 0, 1)
	table := g.newInput(g.anyWidth(), (n*(row+1)-skipped-missing)*fields)
	key := pick(g, g.input.at(g.gid.read()), g.input.at(g.gid.read()), g.gid.read().plus(g.size(5))).and(n - 1).as(i32)
	x := g.addVariable("x", table.elem.promoted())
	body := x.set(g.fieldsAt(table, key.plus(g.size(row*n)).minus(number(skipped)), fields))
	if skipped+missing > 0 {
		body = when(both(key.is(">=", number(skipped)), key.below(g.size(n-missing))), body)
	} else if g.chance(50) {
		body = when(pick(g, g.condition(s, threadLevel), g.sameInBlock.at(g.gid.read()).and(1).is("==", number(0))), body)
	}
	return g.inRange(body, g.answer(x.read()))
}

// resample reads values or records at places that mostly rise or fall slowly from thread to thread.
func (g *generator) resample(scope) []*stmt {
	const longestJump = 255
	fields, pace := pick(g, 1, 1, 1, 2, 3, 4), pick(g, 3, 11, 16, 23, 50) // in sixteenths
	n, noise := g.gridThreads()*pace/16+longestJump+1, g.input.at(g.gid.read())
	place := pick(g,
		g.gid.read().times(number(pace)).apply(">>", number(4)),
		g.gid.read().as(f32).times(g.size(pace).as(f32).apply("/", number(16))).as(i32),
		g.newInput(u8, g.gridThreads()).at(g.gid.read()).and(15).plus(g.gid.read().times(number(pace/16))))
	place = pick(g, place, place.plus(noise.and(pick(g, 1, 7, 31, 63))),
		place.plus(choose(noise.and(31).is("==", number(0)), g.size(longestJump-15), number(0))))
	place = pick(g, place, place, number(n-1).minus(place)).as(pick(g, i32, i32, u32, i64, u16))
	return g.inRange(g.answer(g.fieldsAt(g.newInput(g.anyWidth(), n*fields), place, fields)))
}

// scatteredRecords moves records between places that are far apart.
func (g *generator) scatteredRecords(scope) []*stmt {
	n, fields, elem := g.gridThreads(), pick(g, 3, 4, 5, 7, 8, 12), pick(g, i32, u64, g.anyType())
	src, dst := g.newInput(elem, fields*n), g.newOutput(elem, 2*fields*n)
	key := g.input.at(g.gid.read())
	from, to := anyBelow(key, n), g.gid.read().times(number(2)).plus(pick(g, number(1), key.and(1)))
	var loads, stores []*stmt
	for _, i := range g.Perm(fields)[:pick(g, fields, fields, fields-1)] {
		v := g.addVariable("field", elem)
		loads = append(loads, v.set(src.at(from.times(number(fields)).plus(number(i)))))
		stores = append(stores, store(dst.at(to.times(number(fields)).plus(number(fields-1-i))), v.read()))
	}
	body := slices.Concat(loads, stores)
	if g.chance(40) {
		body = []*stmt{when(key.and(pick(g, 4, 28)).is(pick(g, "==", "!="), number(0)), body...)}
	}
	return g.inRange(body...)
}

// rowEnds copies with indices that are contiguous except where they wrap, are clamped or skip a row's padding.
func (g *generator) rowEnds(s scope) []*stmt {
	n, i := g.gridThreads(), g.gid.read()
	width := g.size(pick(g, 5, 11, 16, 19, 37))
	rotated := i.plus(g.size(g.IntN(n))).apply("%", g.size(n))
	padded := i.apply("/", width).times(width.plus(number(g.between(1, 5)))).plus(i.apply("%", width))
	clamped := i.as(i32).minus(g.size(3)).apply("max", number(0)).apply("min", g.size(g.nearly(n)))
	dst, src := g.newOutput(g.anyWidth(), 2*n), g.newInput(g.anyWidth(), 2*n)
	move := store(dst.at(pick(g, i, rotated, padded)), src.at(pick(g, rotated, padded, clamped)))
	return g.inRange(pick(g, move, move, when(g.condition(s, threadLevel), move)))
}

// smallBins indexes a few private cells, or pairs of them, by data.
func (g *generator) smallBins(s scope) []*stmt {
	n, fields, i := pick(g, 2, 3, 4, 6, 7, 12, 13), pick(g, 1, 1, 2), g.addVariable("k", i32)
	bins, bias := g.addArray("p", privateSpace, g.anyWidth(), n*fields), pick(g, 0, 0, 2, -1)
	bin := func(key *expr) *expr {
		place := anyBelow(key, n).plus(g.size(bias)).as(pick(g, i32, i64)).minus(number(bias))
		return bins.at(place.times(number(fields)).plus(number(g.IntN(fields))))
	}
	key := g.input.at(g.gid.read().plus(i.read()))
	update := store(bin(key), bin(pick(g, key, key.apply(">>", number(7)))).plus(i.read().plus(number(1))))
	return slices.Concat(g.fillPrivate(bins),
		repeat(i, g.count(s, g.anyLevel()), pick(g, update, when(key.and(64).is("==", number(0)), update))),
		g.inRange(g.answer(bin(key).plus(bins.at(number(0))).plus(bins.at(number(bins.count-1))))))
}

// divideByParameter divides data, the ends of its range and the neighbours of multiples by an awkward number.
func (g *generator) divideByParameter(scope) []*stmt {
	typ := pick(g, i32, u32, i64, u64)
	least, most := limits(typ)
	power := uint64(1) << g.IntN(8*typ.size())
	y := g.wide(typ, pick(g, 1, 3, 49, ^uint64(0), ^uint64(6), least, least+1, most, most-1, power, power-1, power+1, g.Uint64()>>g.IntN(64)))
	x, data, near := g.addVariable("x", typ), g.newInput(typ, g.gridThreads()).at(g.gid.read()), g.tid.read().as(i32).and(3).minus(number(1))
	return g.inRange(
		x.set(pick(g, data, data.minus(data.apply("%", y)).plus(near), g.wide(typ, most).plus(near), y.times(g.gid.read()).plus(near))),
		g.answer(x.read().apply("/", y)), g.answer(pick(g, x.read().apply("%", y), y.apply("%", x.read()))))
}

// pickedRows adds up the rows of a table that a list picks, to the list's very end.
func (g *generator) pickedRows(scope) []*stmt {
	const rows = 5
	length, k := g.between(1, 9), g.addVariable("k", pick(g, i32, i32, i64))
	list, table := g.newInput(pick(g, u8, i32), length), g.newInput(g.anyType(), rows*g.threads())
	sum := g.addVariable("sum", u32)
	x := table.at(anyBelow(list.at(k.read()), rows).times(number(g.threads())).plus(g.tid.read())).as(u32)
	mixed := sum.read().apply("^", sum.read().apply(">>", number(7))).times(number(31)).plus(x.times(x.plus(number(3))))
	first := pick(g, number(0), anyBelow(g.input.at(g.gid.read()), length+1))
	return append(countUp(k, first, g.addParameter(length).read(), number(1), sum.set(mixed)), g.answer(sum.read()))
}
