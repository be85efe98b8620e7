package cpuify

import (
	"errors"
	"fmt"
	"slices"

	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// unit is one function on its way through the passes. A pass refuses its input by panicking with a *diag.Error.
type unit struct {
	m    *parallel.Module
	f    *parallel.Func
	opts *Options
}

func (u *unit) run(passes []pass) error {
	passes = slices.DeleteFunc(slices.Clone(passes), func(p pass) bool { return p.optional && u.opts.disables(p.name) })
	original := u.f.Clone()
	for i, p := range passes {
		if err := u.guard(p.name, p.run); err != nil {
			if fault, ok := errors.AsType[*diag.Internal](err); ok {
				fault.Input = u.replay(original, passes[:i])
			}
			return err
		}
		if u.opts.AfterPass != nil {
			u.opts.AfterPass(p.name, u.m, u.f)
		}
	}
	return nil
}

// replay returns the text of what the passes make of f, which the next pass failed on and may have left in pieces.
func (u *unit) replay(f *parallel.Func, passes []pass) string {
	m := &parallel.Module{Globals: u.m.Globals}
	for _, other := range u.m.Funcs {
		if other == u.f {
			m.Funcs = append(m.Funcs, f)
		} else if other.Kernel == nil {
			m.Funcs = append(m.Funcs, other)
		}
	}
	quiet := *u.opts
	quiet.Remark = nil
	for _, p := range passes {
		p.run(&unit{m, f, &quiet})
	}
	return m.String()
}

// guard runs one step, and turns a panic or broken IR into an error.
func (u *unit) guard(stage string, step func(*unit)) (err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case *diag.Error:
			err = fault
		case *parallel.VerifyError:
			err = &diag.Internal{Stage: stage, Kernel: u.f.Name, Cause: fault.Error() + "\n" + fault.Listing()}
		default:
			err = &diag.Internal{Stage: stage, Kernel: u.f.Name, Cause: fmt.Sprint(fault)}
		}
	}()
	step(u)
	if u.opts.Verify {
		if err := parallel.VerifyFunc(u.m, u.f); err != nil {
			panic(err)
		}
	}
	return nil
}

func (u *unit) analyse() *parallel.Analysis { return parallel.Analyse(u.m, u.f, parallel.View{}) }

func (u *unit) remark(pos parallel.Pos, topic diag.Topic, format string, args ...any) {
	u.report(diag.Remark{Pos: pos, Topic: topic, Message: fmt.Sprintf(format, args...)})
}

func (u *unit) report(r diag.Remark) {
	if u.opts.Remark == nil || u.f.Kernel == nil {
		return
	}
	if r.Pos.Line == 0 {
		r.Pos = u.f.Pos
	}
	r.Func, r.Kernel = u.f.Name, u.f.Kernel.Symbol
	u.opts.Remark(r)
}

// refuse stops the pass with an error at op, unless op is nil.
func (u *unit) refuse(op *parallel.Op, message string) {
	if op != nil {
		panic(diag.Errorf(u.place(op.Pos), "%s", message))
	}
}
