package coverage

import "fmt"

// value is a number that the runtime knows: zero, then the counters, then the formulas.
type value int

const zero value = 0

// formula makes a value of two earlier ones.
type formula struct {
	operator byte
	x, y     value
}

const (
	sum        = '+'
	difference = '-'
	maximum    = '>'
)

type formulas struct {
	first value
	list  []formula
	known map[formula]value
}

// apply returns a sum, difference or maximum. The operands of a maximum are not negative.
func (fs *formulas) apply(operator byte, x, y value) value {
	switch {
	case y == zero, x == y && operator == maximum:
		return x
	case x == zero && operator != difference:
		return y
	}
	return fs.add(formula{operator, x, y})
}

func (fs *formulas) add(f formula) value {
	if fs.known[f] == zero {
		fs.known[f], fs.list = fs.first+value(len(fs.list)), append(fs.list, f)
	}
	return fs.known[f]
}

func (fs *formulas) highest(values []value) (result value) {
	for _, v := range values {
		result = fs.apply(maximum, result, v)
	}
	return result
}

func (fs *formulas) format() (text []byte) {
	for _, f := range fs.list {
		text = fmt.Appendf(text, "%c %d %d\n", f.operator, f.x, f.y)
	}
	return text
}

// instance turns the terms of one function into values.
type instance struct {
	mappedFunction
	*formulas
	values map[term]value
}

// valueOf returns a count. A difference could be negative if a fault has stopped threads between two counters.
func (f *instance) valueOf(t term) value {
	if t.tag() <= counterTag {
		return f.signed(t)
	}
	return f.add(formula{maximum, f.signed(t), zero})
}

func (f *instance) signed(t term) value {
	switch {
	case t.tag() == zeroTag || f.firstCounter == 0:
		return zero
	case t.tag() == counterTag:
		return value(f.firstCounter + t.index())
	}
	if _, known := f.values[t]; !known {
		operator, operands := byte(sum), f.expressions[t.index()]
		if t.tag() == differenceTag {
			operator = difference
		}
		f.values[t] = f.apply(operator, f.signed(operands[0]), f.signed(operands[1]))
	}
	return f.values[t]
}

func (f *instance) countOf(r region) value {
	if r.kind == expansionRegion {
		return f.entered(r.expands)
	}
	return f.valueOf(r.count)
}

// entered returns how often one of the bodies was entered.
func (f *instance) entered(body int) value {
	for _, r := range f.bodies[body].regions {
		if r.kind == codeRegion || r.kind == expansionRegion {
			return f.countOf(r)
		}
	}
	return zero
}
