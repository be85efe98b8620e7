package random

func constant(typ scalar, n int) *expr {
	return &expr{op: opConstant, typ: typ, bits: convert(uint64(n), i64, typ)}
}

func number(n int) *expr      { return constant(i32, n) }
func builtin(which int) *expr { return &expr{op: opBuiltin, typ: u32, bits: uint64(which)} }

func (v *variable) read() *expr { return &expr{op: opVariable, typ: v.typ, variable: v} }
func (a *array) base() *expr    { return &expr{op: opArray, typ: pointer, array: a} }

func (a *array) at(index *expr) *expr { return element(a.base(), a.elem, index, a.count) }

func element(base *expr, typ scalar, index *expr, count int) *expr {
	return &expr{op: opElement, typ: typ, args: []*expr{base, index}, bits: uint64(count)}
}

func advance(base *expr, elem scalar, by *expr) *expr {
	return &expr{op: opAdvance, typ: pointer, args: []*expr{base, by}, bits: uint64(elem.size())}
}

func (e *expr) as(typ scalar) *expr {
	switch {
	case e.typ == typ:
		return e
	case e.op == opConstant && !e.typ.isFloat():
		return &expr{op: opConstant, typ: typ, bits: convert(e.bits, e.typ, typ)}
	case e.typ.isFloat() && !typ.isFloat() && typ != i32:
		e = e.as(i32)
	}
	return &expr{op: opCast, typ: typ, args: []*expr{e}}
}

// apply builds e op other, in the promoted type of e.
func (e *expr) apply(name string, other *expr) *expr {
	typ := e.typ.promoted()
	return &expr{op: opArithmetic, typ: typ, name: name, args: []*expr{e.as(typ), other.as(typ)}}
}

func (e *expr) plus(other *expr) *expr  { return e.apply("+", other) }
func (e *expr) minus(other *expr) *expr { return e.apply("-", other) }
func (e *expr) times(other *expr) *expr { return e.apply("*", other) }
func (e *expr) and(mask int) *expr      { return e.apply("&", number(mask)) }

// is builds a comparison, in the promoted type of e.
func (e *expr) is(name string, other *expr) *expr {
	typ := e.typ.promoted()
	return &expr{op: opCompare, typ: boolean, name: name, args: []*expr{e.as(typ), other.as(typ)}}
}

func (e *expr) below(end *expr) *expr { return e.is("<", end) }

func call(name string, typ scalar, args ...*expr) *expr {
	return &expr{op: opCall, typ: typ, name: name, args: args}
}

func both(a, b *expr) *expr { return logical("&&", a, b) }

func logical(name string, a, b *expr) *expr {
	return &expr{op: opLogical, typ: boolean, name: name, args: []*expr{a, b}}
}

func choose(cond, a, b *expr) *expr {
	return &expr{op: opSelect, typ: a.typ, args: []*expr{cond, a, b.as(a.typ)}}
}

func (v *variable) set(value *expr) *stmt {
	return &stmt{kind: assignStmt, variable: v, value: value.as(v.typ)}
}

func (v *variable) add(value *expr) *stmt { return v.set(v.read().plus(value)) }

func atomically(name string, target, value *expr) *stmt {
	return &stmt{kind: atomicStmt, name: name, target: target, value: value.as(target.typ)}
}

func store(target, value *expr) *stmt {
	return &stmt{kind: storeStmt, target: target, value: value.as(target.typ)}
}

func branch(cond *expr, then, otherwise []*stmt) *stmt {
	return &stmt{kind: ifStmt, value: cond, arms: [][]*stmt{then, otherwise}}
}

func when(cond *expr, then ...*stmt) *stmt { return branch(cond, then, nil) }
func barrier() *stmt                       { return &stmt{kind: barrierStmt} }

func forLoop(counter *variable, start, cond, next *expr, body ...*stmt) []*stmt {
	return []*stmt{counter.set(start), {kind: loopStmt, value: cond, arms: [][]*stmt{body, {counter.set(next)}}}}
}

// countUp builds for (counter = start; counter < end; counter += step).
func countUp(counter *variable, start, end, step *expr, body ...*stmt) []*stmt {
	return forLoop(counter, start, counter.read().is("<", end), counter.read().plus(step), body...)
}

// repeat builds for (counter = 0; counter < trips; counter++).
func repeat(counter *variable, trips *expr, body ...*stmt) []*stmt {
	return countUp(counter, number(0), trips, number(1), body...)
}

func forever(body ...*stmt) *stmt {
	return &stmt{kind: loopStmt, value: constant(boolean, 1), arms: [][]*stmt{body, nil}}
}
