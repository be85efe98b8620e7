package validate

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gpu2cpu/driver"
	"gpu2cpu/internal/shell"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/launch"
)

// variant is one way to build a source.
type variant struct {
	machine  target.Machine
	method   parallel.Method
	sanitize bool
	inStep   bool
}

// builder makes what the cases of one suite need, each thing once.
type builder struct {
	*suite
	*Options
	recorder  *recorder
	modules   memo[variant, *parallel.Module]
	harnesses memo[variant, launch.Program]
	programs  memo[variant, launch.Program]
	releases  []func()
}

// memo remembers results, and failures too.
type memo[K comparable, V any] map[K]func() (V, error)

func (m memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	if m[key] == nil {
		m[key] = sync.OnceValues(compute)
	}
	return m[key]()
}

func newBuilder(o *Options, s *suite, r *recorder) *builder {
	return &builder{
		suite: s, Options: o, recorder: r, modules: memo[variant, *parallel.Module]{},
		harnesses: memo[variant, launch.Program]{}, programs: memo[variant, launch.Program]{},
	}
}

func (b *builder) close() {
	for _, release := range b.releases {
		release()
	}
}

func (b *builder) build(v variant) *driver.Build {
	options := b.Build
	options.Machine, options.Kernels.Method, options.Kernels.Sanitize = v.machine, v.method, v.sanitize
	options.Kernels.InStep = v.inStep
	var own []string
	for _, define := range b.Defines {
		own = append(own, "-D"+define)
	}
	for _, dir := range b.Includes {
		own = append(own, "-I"+shell.Operand(dir))
	}
	options.Preprocessor = slices.Concat(own, options.Preprocessor)
	return &driver.Build{Toolchain: b.Tools, Options: options, Plan: b.Outputs}
}

// module returns the source's device code as imported, which the caller must not change.
func (b *builder) module(ctx context.Context, v variant) (*parallel.Module, error) {
	v.method = "" // it comes later
	return b.modules.get(v, func() (*parallel.Module, error) {
		build := b.build(v)
		for _, c := range b.cases {
			if strings.HasSuffix(c.Kernel, ">") {
				build.Instantiate = append(slices.Clip(build.Instantiate), c.Kernel)
			}
		}
		imported, err := build.Import(ctx, b.Source)
		if err != nil {
			return nil, err
		}
		return imported.Module, nil
	})
}

// harness returns a program that can launch the kernels that the cases name.
func (b *builder) harness(ctx context.Context, v variant) (launch.Program, error) {
	return b.harnesses.get(v, func() (launch.Program, error) {
		const name = "harness"
		imported, err := b.module(ctx, v)
		if err != nil {
			return launch.Program{}, err
		}
		m, build := b.keepNamedKernels(imported.Clone()), b.build(v)
		key := build.Key(name, build.Options, driver.Verifying(), m.String())
		entry, err := build.Cached(ctx, key, func(build *driver.Build, dir string) ([]string, error) {
			if err := build.Cpuify(m, nil); err != nil {
				return nil, err
			}
			return nil, launch.Build(ctx, build, m, filepath.Join(dir, name))
		})
		if err != nil {
			return launch.Program{}, err
		}
		b.releases = append(b.releases, entry.Release)
		return launch.Program{Path: entry.Path(name), Machine: v.machine}, nil
	})
}

func (b *builder) keepNamedKernels(m *parallel.Module) *parallel.Module {
	named := map[*parallel.Func]bool{}
	for _, c := range b.cases {
		if f, err := findKernel(m, c); err == nil {
			named[f] = true
		}
	}
	m.Funcs = slices.DeleteFunc(m.Funcs, func(f *parallel.Func) bool { return f.Kernel != nil && !named[f] })
	return m
}

// program returns the source built with its own main.
func (b *builder) program(ctx context.Context, v variant) (launch.Program, error) {
	return b.programs.get(v, func() (launch.Program, error) {
		built, err := b.build(v).Program(ctx, shell.Operand(b.Source))
		if err != nil {
			return launch.Program{}, err
		}
		b.releases = append(b.releases, built.Release)
		path, err := filepath.Abs(built.Path) // it runs in another folder
		return launch.Program{Path: path, Machine: v.machine}, err
	})
}
