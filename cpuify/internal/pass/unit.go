// Package pass runs passes on a function, and gives them what they all need.
package pass

import (
	"errors"
	"fmt"
	"slices"

	"gpu2cpu/cpuify/internal/simd"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// Pass is one step of the pipeline. It refuses its input by panicking with a *diag.Diagnostic.
type Pass struct {
	Name     string
	Run      func(*Unit)
	Summary  string
	Optional bool // whether Options.Disabled may name it
}

// Unit is one function on its way through the passes.
type Unit struct {
	Module  *parallel.Module
	Calls   *facts.CallGraph
	Func    *parallel.Func
	Options *Options
}

// For returns the unit of another function of the module.
func (u *Unit) For(f *parallel.Func) *Unit { return &Unit{u.Module, u.Calls, f, u.Options} }

// Run runs the passes that are not disabled. An internal fault comes with the IR that repeats it.
func (u *Unit) Run(passes []Pass) error {
	passes = slices.DeleteFunc(slices.Clone(passes), func(p Pass) bool { return p.Optional && u.Options.Disables(p.Name) })
	original := u.Func.Clone()
	for i, p := range passes {
		if err := u.Guard(p.Name, p.Run); err != nil {
			if fault, ok := errors.AsType[*diag.Internal](err); ok {
				fault.Input = u.replay(original, passes[:i])
			}
			return err
		}
		if u.Options.AfterPass != nil {
			u.Options.AfterPass(p.Name, u.Module, u.Func)
		}
	}
	return nil
}

// replay returns the text of what the passes make of f, which the next pass failed on and may have left in pieces.
func (u *Unit) replay(f *parallel.Func, passes []Pass) string {
	m := &parallel.Module{Globals: u.Module.Globals, Debug: u.Module.Debug}
	for _, other := range u.Module.Funcs {
		if other == u.Func {
			m.Funcs = append(m.Funcs, f)
		} else if other.Kernel == nil {
			m.Funcs = append(m.Funcs, other)
		}
	}
	quiet := *u.Options
	quiet.Remark = nil
	for _, p := range passes {
		p.Run(&Unit{m, u.Calls, f, &quiet})
	}
	return m.String()
}

// Guard runs one step, and turns a panic or broken IR into an error.
func (u *Unit) Guard(stage string, step func(*Unit)) (err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *diag.Diagnostic:
			err = fault
		case *parallel.VerifyError:
			err = &diag.Internal{Stage: stage, Kernel: u.Func.Name, Cause: fault.Error() + "\n" + fault.Listing()}
		default:
			err = &diag.Internal{Stage: stage, Kernel: u.Func.Name, Cause: fmt.Sprint(fault)}
		}
	}()
	step(u)
	if u.Options.Verify {
		if err := parallel.VerifyFunc(u.Module, u.Func); err != nil {
			panic(err)
		}
	}
	return nil
}

// Analyse finds what is uniform in a block.
func (u *Unit) Analyse() *parallel.Analysis {
	return parallel.Analyse(u.Module, u.Func, parallel.View{})
}

// AnalyseVectors also finds the layouts that values will have in full vectors.
func (u *Unit) AnalyseVectors() *parallel.Analysis {
	return parallel.Analyse(u.Module, u.Func, parallel.View{Lanes: u.VectoriserOptions().Width(), Together: true})
}

// VectoriserOptions returns the options that concern package simd.
func (u *Unit) VectoriserOptions() simd.Options {
	return simd.Options{Machine: u.Options.Machine, Lanes: u.Options.Lanes, Disabled: u.Options.Disabled, Remark: u.Report}
}

// Remark tells the user of a decision.
func (u *Unit) Remark(pos parallel.Pos, topic diag.Topic, format string, args ...any) {
	u.Report(diag.Diagnostic{Pos: pos, Topic: topic, Message: fmt.Sprintf(format, args...)})
}

// Report is Remark for a remark that has more than a message.
func (u *Unit) Report(r diag.Diagnostic) {
	if u.Options.Remark == nil || u.Func.Kernel == nil {
		return
	}
	r.Pos, r.Func, r.Kernel = u.Func.Place(r.Pos), u.Func.Name, u.Func.Kernel.Symbol
	u.Options.Remark(r)
}

// Refuse stops the pass with an error at op, unless op is nil.
func (u *Unit) Refuse(op *parallel.Op, message string) {
	if op != nil {
		panic(diag.Errorf(u.Func.Place(op.Pos), "%s", message))
	}
}

// RequireRotated refuses a function on which rotate-while has not run.
func (u *Unit) RequireRotated() {
	u.Refuse(u.Func.Body.Find(func(op *parallel.Op) bool { return op.IsLoop() && len(op.Regions()) > 1 }),
		"this while has two regions: run rotate-while first")
}
