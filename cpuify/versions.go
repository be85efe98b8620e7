package cpuify

import (
	"fmt"
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/cpuify/internal/simd"
	"gpu2cpu/cpuify/internal/warps"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

const knownBlocks = "known-blocks"

// Each version costs about as much compile time as the kernel itself, so large kernels get fewer.
const (
	maxKnownShapes = 3
	versionBudget  = 6000 // ops in all the special versions of a kernel
)

// chooseVersions replaces each kernel with its versions, most special first, and gives each a method.
func chooseVersions(m *parallel.Module, opts *Options) error {
	var funcs []*parallel.Func
	for _, f := range m.Funcs {
		if f.Kernel == nil {
			funcs = append(funcs, f)
			continue
		}
		var versions []*parallel.Func
		if err := (&unit{m, f, opts}).guard("choose-versions", func(u *unit) { versions = u.versions() }); err != nil {
			return err
		}
		funcs = append(funcs, versions...)
	}
	m.Funcs = funcs
	return nil
}

func (u *unit) versions() []*parallel.Func {
	general := u.f
	if method := u.opts.Method; method == parallel.Fiber || method == parallel.OMP {
		general.Kernel.Method = method
		u.remark(general.Pos, diag.Method, "runs with the %s method, as asked", method)
		return []*parallel.Func{general}
	}
	if why := obstacle(u); why != nil {
		if u.opts.Method == parallel.Distribute {
			why.Message = "the distribute method cannot run this kernel: " + why.Message
			panic(why)
		}
		general.Kernel.Method = parallel.Fiber
		u.remark(why.Pos, diag.Fallback, "falling back to the slower fiber method: %s", why.Message)
		return []*parallel.Func{general}
	}
	var versions []*parallel.Func
	shapes, covered := u.specialShapes()
	for _, special := range shapes {
		v := &unit{u.m, general.Clone(), u.opts}
		v.f.Kernel, v.f.Name = &special, general.Name+"."+shapeName(&special)
		specialise(v)
		rewrite.Simplify(v.f)
		assumeIntGrid(v.f)
		v.f.Kernel.Method = parallel.Distribute
		for _, version := range v.withFusedTwin() {
			version.remark(general.Pos, diag.Method, "runs with the distribute method for %s", describeShape(version.f.Kernel))
			versions = append(versions, version.f)
		}
	}
	// With no shape to go by, few warp ops are proved converged, and checking them all is much code to go unused.
	if s := u.findStops(); covered && u.opts.Method == "" && slices.ContainsFunc(s.ops, warps.IsCollective) {
		general.Kernel.Method = parallel.Fiber
		u.remark(s.reasons[0].Pos, diag.Method, "runs with the fiber method for other block shapes: %s", s.reasons[0].Message)
	} else {
		general.Kernel.Method = parallel.Distribute
		u.remark(general.Pos, diag.Method, "runs with the distribute method for %s", describeShape(general.Kernel))
	}
	return append(versions, general)
}

// withFusedTwin returns a version, behind one that runs several blocks at a time if there can be one.
func (u *unit) withFusedTwin() []*unit {
	blocks := u.blocksToFuse()
	if blocks == 0 {
		return []*unit{u}
	}
	fused := u.f.Clone()
	fused.Kernel.Fuses, fused.Name = blocks, fused.Name+".fused"
	return []*unit{{u.m, fused, u.opts}, u}
}

// specialShapes returns the kinds of block that deserve a version of their own, and whether the host code launches
// no other.
func (u *unit) specialShapes() (shapes []parallel.Kernel, covered bool) {
	base := *u.f.Kernel
	if base.Block != [3]int{} || base.XMultiple != 0 {
		return nil, false
	}
	launches := u.opts.Launches[base.Symbol]
	size := rewrite.Size(u.f.Body)
	limit := min(maxKnownShapes, max(versionBudget/size, 1))
	if u.opts.disables(knownBlocks) {
		limit = 0
	}
	for _, block := range launches.Shapes {
		if len(shapes) < limit && isValidBlock(block) {
			known := base
			known.Block = block
			shapes = append(shapes, known)
		}
	}
	uncovered := launches.Others || len(shapes) == 0 || len(shapes) < len(launches.Shapes)
	if uncovered && size <= versionBudget {
		whole := base
		whole.XMultiple = simd.RowMultiple(u.f, len(u.exchanges(u.analyse())) > 0, u.vectoriserOptions())
		shapes = append(shapes, whole)
	}
	return shapes, !uncovered
}

func isValidBlock(block [3]int) bool {
	threads := 1
	for _, extent := range block {
		if threads *= extent; extent < 1 || extent > parallel.MaxBlockThreads {
			return false
		}
	}
	return threads <= parallel.MaxBlockThreads
}

func shapeName(k *parallel.Kernel) string {
	if k.XMultiple != 0 {
		return fmt.Sprintf("rows_of_%d", k.XMultiple)
	}
	return fmt.Sprintf("block_%dx%dx%d", k.Block[0], k.Block[1], k.Block[2])
}

func describeShape(k *parallel.Kernel) string {
	switch {
	case k.Fuses > 0:
		return fmt.Sprintf("blocks of %d x %d x %d, %d at a time", k.Block[0], k.Block[1], k.Block[2], k.Fuses)
	case k.Block != [3]int{}:
		return fmt.Sprintf("blocks of %d x %d x %d", k.Block[0], k.Block[1], k.Block[2])
	case k.XMultiple != 0:
		return fmt.Sprintf("blocks whose width is a multiple of %d", k.XMultiple)
	}
	return "blocks of any shape"
}

// specialise replaces the block's dimensions with constants, and the index along an axis of extent 1 with 0.
func specialise(u *unit) {
	block := u.f.Kernel.Block
	if block == [3]int{} {
		return
	}
	for op := range u.f.Body.Walk() {
		switch {
		case op.Code == parallel.OpBlockDim:
			op.ReplaceWith(rewrite.Int32(block[op.Kind.Axis()]))
		case op.Code == parallel.OpThreadIdx && block[op.Kind.Axis()] == 1:
			op.ReplaceWith(rewrite.Int32(0))
		}
	}
}
