package parallel

import (
	"fmt"
	"slices"
	"strings"
)

// Verify checks that a module is well formed:
//
//   - names are unique, and initial values fit their variables and refer to what exists;
//   - every op obeys its opcode's type rule, and every region ends in the right terminator;
//   - every operand is defined before its use, in the same or an enclosing region;
//   - a kernel has one block loop, at its top or in a loop there;
//   - thread loops are inside the block loop, and not in each other;
//   - in a kernel, block indices are read inside the block loop, and thread indices, barriers and warp ops inside a
//     thread loop;
//   - scratch and set_thread are inside a block loop, and outside thread loops.
//
// The error is a *VerifyError for the first violation in a function.
func Verify(m *Module) error {
	names := map[string]bool{}
	for _, name := range m.names() {
		if names[name] {
			return fmt.Errorf("@%s is defined twice", name)
		}
		names[name] = true
	}
	for _, g := range m.Globals {
		if err := verifyGlobal(g, names); err != nil {
			return fmt.Errorf("@%s: %w", g.Name, err)
		}
	}
	for _, f := range m.Funcs {
		if err := VerifyFunc(m, f); err != nil {
			return err
		}
	}
	return nil
}

// VerifyFunc checks one function, whose symbols m defines.
func VerifyFunc(m *Module, f *Func) error {
	v := verifier{module: m, f: f, visible: map[*Value]bool{}}
	if err := v.region(f.Body, ""); err != nil {
		return err
	}
	end := f.Body.last
	switch {
	case end == nil || end.Code != OpYield || !slices.Equal(TypesOf(end.args), f.Results):
		return &VerifyError{f, end, fmt.Sprintf("the function must end by yielding %v", f.Results)}
	case f.Kernel != nil && (v.blockLoops != 1 || len(f.Results) > 0):
		return &VerifyError{f, end, "a kernel has one block loop and no results"}
	}
	return nil
}

// VerifyError is a broken invariant.
type VerifyError struct {
	f         *Func
	op        *Op // nil if the function is empty
	complaint string
}

func (e *VerifyError) Error() string {
	if e.op == nil {
		return fmt.Sprintf("@%s: %s", e.f.Name, e.complaint)
	}
	return fmt.Sprintf("@%s: %s: %s", e.f.Name, e.op.Code, e.complaint)
}

// Listing returns the function's text with the complaint under the guilty op.
func (e *VerifyError) Listing() string {
	var text strings.Builder
	p := printer{out: &text, notes: map[*Op]string{e.op: e.complaint}}
	p.function(e.f)
	return text.String()
}

func (m *Module) names() []string {
	var names []string
	for _, g := range m.Globals {
		names = append(names, g.Name)
	}
	for _, f := range m.Funcs {
		names = append(names, f.Name)
	}
	return names
}

func verifyGlobal(g *Global, names map[string]bool) error {
	switch {
	case !isPowerOfTwo(g.Align):
		return fmt.Errorf("the alignment %d is not a power of two", g.Align)
	case int64(len(g.Init)) > g.Size:
		return fmt.Errorf("the initial value does not fit in %d bytes", g.Size)
	}
	free := int64(0)
	for _, r := range g.Relocs {
		if !names[r.Symbol] || r.Offset < free || r.Offset > g.Size-8 {
			return fmt.Errorf("cannot put the address of @%s at offset %d", r.Symbol, r.Offset)
		}
		free = r.Offset + 8
	}
	return nil
}

type verifier struct {
	module     *Module
	f          *Func
	visible    map[*Value]bool
	blockLoops int
}

// region checks r, whose innermost parallel loop is over the given kind, or none.
func (v *verifier) region(r *Region, level Kind) error {
	for _, arg := range r.args {
		v.visible[arg] = true
	}
	for op := range r.Ops() {
		if complaint := v.op(op, level); complaint != "" {
			return &VerifyError{v.f, op, complaint}
		}
		inner := level
		if op.Code == OpParallel {
			inner = op.Kind
		}
		for _, nested := range op.regions {
			if err := v.region(nested, inner); err != nil {
				return err
			}
		}
		for _, result := range op.results {
			v.visible[result] = true
		}
	}
	for _, arg := range r.args {
		delete(v.visible, arg)
	}
	for op := range r.Ops() {
		for _, result := range op.results {
			delete(v.visible, result)
		}
	}
	return nil
}

func (v *verifier) op(op *Op, level Kind) string {
	c := &checker{module: v.module, f: v.f, op: op}
	for slot, arg := range op.args {
		c.require(arg.IsLiteral() || v.visible[arg], "operand %d is not defined here", slot)
	}
	info := &opcodes[op.Code]
	known := slices.Contains(info.kinds, op.Kind) || info.kinds == nil && op.Kind == ""
	if c.require(known, "unknown kind %q", op.Kind) &&
		c.require(len(op.regions) <= len(info.regions), "too many regions") {
		info.check(c)
	}
	v.placement(c, level)
	return c.complaint
}

func (v *verifier) placement(c *checker, level Kind) {
	op, inKernel := c.op, v.f.Kernel != nil
	switch op.Code {
	case OpParallel:
		if op.Kind == Blocks {
			v.blockLoops++
			c.require(inKernel && (op.Outer() == nil || op.Outer().IsLoop() && op.Outer().Outer() == nil),
				"a block loop belongs at the top of a kernel, or of a loop there")
		} else {
			c.require(level == Blocks, "a thread loop belongs in a block loop, outside other thread loops")
		}
	case OpThreadIdx, OpThreadID, OpBarrier, OpWarp:
		c.require(!inKernel || level == Threads, "only valid in a thread loop")
	case OpBlockIdx:
		c.require(!inKernel || level != "", "only valid in a block loop")
	case OpScratch, OpSetThread:
		c.require(level == Blocks, "only valid in a block loop, outside thread loops")
	}
}
