package random

// This file holds the motifs with types that the syntax tree lacks.

// wholeStructs copies records by assignment, and changes some fields on the way.
func (g *generator) wholeStructs(s scope) []*stmt {
	elem, fields, n := pick(g, g.anyType(), g.anyType(), u8, i16), pick(g, 2, 3, 4, 4, 5, 8, 12), g.gridThreads()
	src, dst, mine := g.newInput(elem, fields*n), g.newOutput(elem, fields*n), g.addArray("p", privateSpace, elem, fields)
	record := func(a *array, i *expr) *expr { return a.at(i.times(number(fields))) }
	assign := func(to, from *expr) *stmt {
		return &stmt{kind: copyStmt, target: to, value: from, count: fields, text: "assign_struct<COUNT>(&TARGET, &VALUE)"}
	}
	body := []*stmt{assign(mine.at(number(0)), record(src, pick(g, g.gid.read(), anyBelow(g.input.at(g.gid.read()), n))))}
	for range g.IntN(3) {
		field := mine.at(pick(g, number(g.IntN(fields)), number(g.IntN(fields)), anyBelow(g.leaf(s, u32), fields)))
		body = append(body, store(field, g.stirred(s, field)))
	}
	return g.inRange(append(body, assign(record(dst, g.gid.read()), mine.at(number(0))))...)
}

// halfArrays computes on arrays of halves, which it keeps as their bits.
func (g *generator) halfArrays(scope) []*stmt {
	n, i := g.gridThreads(), g.gid.read()
	load := func() *expr { return call("from_half_bits", f32, g.newInput(u16, n).at(i)) }
	x := g.halfCall(load(), pick(g, load(), g.newInput(f32, n).at(i)))
	return g.inRange(g.answer(pick(g, x, call("half_bits", u16, x))))
}

// halfCall builds arithmetic in 16 bits on two floats.
func (g *generator) halfCall(x, y *expr) *expr {
	return call(pick(g, "half_add", "half_mul", "half_fma", "half2_mix", "bfloat_add", "bfloat_mul"), f32, x.as(f32), y.as(f32))
}
