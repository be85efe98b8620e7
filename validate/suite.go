package validate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gpu2cpu/driver"
	"gpu2cpu/validate/internal/casefile"
)

// suiteRun is the run of one suite's cases, in order.
type suiteRun struct {
	*suite
	*Options
	recorder *recorder
	kept     map[trial]string // where to save buffers
	builders map[flavour]*builder
}

func newSuiteRun(o *Options, s *suite, records *recorder, kept map[trial]string) *suiteRun {
	r := &suiteRun{s, o, records, kept, map[flavour]*builder{}}
	for _, c := range s.cases {
		b := r.builderOf(c)
		b.left++
		for _, l := range c.Launches {
			if !slices.ContainsFunc(b.launches, func(other *casefile.Launch) bool { return other.Kernel == l.Kernel }) {
				b.launches = append(b.launches, l)
			}
		}
	}
	return r
}

// flavour is what a case adds to the options of its builds.
type flavour struct {
	macros       string
	hasVariables bool
}

func flavourOf(c *casefile.Case) flavour {
	return flavour{strings.Join(c.Defines, "\x00"), c.Variables != nil}
}

func (r *suiteRun) builderOf(c *casefile.Case) *builder {
	own := flavourOf(c)
	if r.builders[own] == nil {
		r.builders[own] = newBuilder(r, c.Defines)
		r.builders[own].exposesVariables = own.hasVariables
	}
	return r.builders[own]
}

func (r *suiteRun) run(ctx context.Context) []Result {
	if r.err != nil {
		return []Result{{File: r.path, Status: Invalid, Message: driver.Describe(r.err)}}
	}
	var results []Result
	for _, c := range r.cases {
		b := r.builderOf(c)
		switch {
		case ctx.Err() != nil:
		case r.SkipUnchanged:
			results = append(results, b.runIfChanged(ctx, c)...)
		default:
			results = append(results, b.runCase(ctx, c)...)
		}
		if b.left--; b.left == 0 {
			b.addCoverage(ctx)
			b.close()
			delete(r.builders, flavourOf(c))
		}
	}
	return results
}

func (r *suiteRun) newResult(c *casefile.Case) Result {
	result := Result{File: r.path, Line: c.Pos.Line, Case: c.Name, of: c}
	if len(c.Launches) == 1 {
		result.Kernel = c.Launches[0].Kernel
	}
	return result
}

func (r *suiteRun) resultIn(v variant, common Result) Result {
	common.Target, common.CPU, common.Method = v.machine.Triple(), v.machine.CPU(), cmp.Or(string(v.method), "auto")
	common.variant = r.label(v)
	return common
}

func (b *builder) runCase(ctx context.Context, c *casefile.Case) []Result {
	common, prepare := b.newResult(c), b.prepareKernels
	if c.IsProgram() {
		prepare = b.prepareProgram
	}
	check, err := prepare(ctx, c)
	if isInvalid(err) {
		common.Status, common.Message = Invalid, driver.Describe(err)
		return []Result{common}
	}
	if err == nil {
		defer check.release()
		common.Basis, common.unreferenced, common.Parameters = check.basis, check.unreferenced, check.parameters
	}
	var results []Result
	for _, v := range b.variants() {
		result, seen := b.resultIn(v, common), observation{err: err}
		if err == nil {
			seen = check.run(ctx, v)
		}
		result.judge(seen, c.XFail, b.Flags)
		results = append(results, result)
	}
	return results
}
