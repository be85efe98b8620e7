package random

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Case is a kernel's text, its launch and what it must leave in memory. It needs nothing of the generator, so a saved
// one keeps its meaning when the generator changes.
type Case struct {
	Name string
	// Source defines the kernel, with C linkage, and relies on Prelude.
	Source      string `json:"-"`
	Grid, Block [3]int
	SharedBytes int
	Buffers     []Buffer // the first parameters
	Scalars     []int32  // the rest
	// ExactSums says that the results stay the same in whatever order floats are added.
	ExactSums bool `json:",omitempty"`
	// ExactMath says that they stay the same under all that fast math allows.
	ExactMath bool `json:",omitempty"`
	// BoxedScalars says that the scalars are one parameter, a Fields<i32, N>.
	BoxedScalars bool `json:",omitempty"`
	// Cooperative says that it has a grid-wide barrier, and BlocksMeet that its blocks must run side by side.
	Cooperative, BlocksMeet bool `json:",omitempty"`
	// Spins counts the times that threads take a lock or wait for a flag.
	Spins int `json:",omitempty"`
	// InStep says that it races, unless each warp runs in step as on a GPU.
	InStep bool `json:",omitempty"`
}

// Buffer is a pointer parameter.
type Buffer struct {
	Name   string
	Type   string
	Count  int
	Repeat int    // how many consecutive elements start equal
	Seed   uint64 // of the initial contents
	Alias  string `json:",omitempty"` // the earlier buffer that it is the same memory as
	Offset int    `json:",omitempty"` // how many elements into that it points
	Route  Route  `json:",omitempty"`
	Zero   bool   `json:",omitempty"` // whether it starts as zeros
	Want   []byte `json:",omitempty"` // the final contents, unless they are the initial ones
}

func (b Buffer) elem() scalar {
	typ := i8
	for typ < f64 && typ.String() != b.Type {
		typ++
	}
	return typ
}

// ElemSize returns the bytes in an element.
func (b Buffer) ElemSize() int { return b.elem().size() }

// Initial returns the contents before the launch: whole numbers, small ones for floats.
func (b Buffer) Initial() []byte {
	typ, source := b.elem(), rand.NewPCG(b.Seed, 0)
	data := make([]byte, b.Count*typ.size())
	var x uint64
	for i := range b.Count {
		if i%b.Repeat == 0 && !b.Zero {
			if x = source.Uint64(); typ.isFloat() {
				x = convert(x%101-50, i64, typ)
			}
		}
		encode(data[i*typ.size():][:typ.size()], x, typ)
	}
	return data
}

// Check compares the contents after the launch with the expected ones.
func (b Buffer) Check(got []byte) error {
	typ, want := b.elem(), b.Want
	if want == nil {
		want = b.Initial()
	}
	if slices.Equal(got, want) {
		return nil
	}
	var wrong []string
	for at := 0; at < len(want); at += typ.size() {
		if g, w := got[at:at+typ.size()], want[at:at+typ.size()]; !slices.Equal(g, w) {
			wrong = append(wrong, fmt.Sprintf("[%d] is %s, want %s",
				at/typ.size(), spell(decode(g, typ), typ), spell(decode(w, typ), typ)))
		}
	}
	return fmt.Errorf("%s: %d of %d wrong: %s", b.Name, len(wrong), b.Count, strings.Join(wrong[:min(len(wrong), 3)], "; "))
}

func (k *Kernel) buffer(a *array) Buffer {
	b := Buffer{Name: a.name, Type: a.elem.String(), Count: a.count, Repeat: a.repeat, Seed: k.Seed<<8 + uint64(a.id)}
	b.Offset, b.Route, b.Zero = a.offset, a.route, a.zero
	if a.alias != nil {
		b.Alias = a.alias.name
	}
	return b
}

// Case returns the kernel under the given name.
func (k *Kernel) Case(name string) *Case {
	c := &Case{
		Name: name, Grid: k.grid, Block: k.block, ExactSums: k.exactSums, ExactMath: k.exactSums && k.exactMath,
		Cooperative: k.has(gridSyncStmt), BlocksMeet: k.blocksMeet, Spins: k.spins,
	}
	arrays, variables := k.used()
	for _, a := range arrays {
		c.InStep = c.InStep || a.inStep
		if a.space == dynamicSpace {
			c.SharedBytes = a.size()
		}
		if a.isParameter() {
			b := k.buffer(a)
			if a.space == globalSpace && a.alias == nil {
				b.Want = k.results[a.id]
			}
			c.Buffers = append(c.Buffers, b)
		}
	}
	for _, v := range variables {
		if v.argument != nil {
			c.Scalars = append(c.Scalars, int32(*v.argument))
		}
	}
	c.BoxedScalars = k.boxedScalars && len(c.Scalars) > 0
	c.Source = k.source(name, arrays, variables)
	return c
}

// used returns the arrays and variables that the kernel mentions.
func (k *Kernel) used() ([]*array, []*variable) {
	arrays, variables := map[*array]bool{}, map[*variable]bool{}
	note := func(e *expr) {
		variables[e.variable] = true
		for a := e.array; a != nil; a = a.alias {
			arrays[a] = true
		}
	}
	walk(k.body, func(s *stmt) {
		variables[s.variable] = true
		s.walkOperands(note)
	})
	return slices.DeleteFunc(slices.Clone(k.arrays), func(a *array) bool { return !arrays[a] }),
		slices.DeleteFunc(slices.Clone(k.variables), func(v *variable) bool { return !variables[v] })
}
